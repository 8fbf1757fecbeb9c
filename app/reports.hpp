// What `process` says of its work.
#pragma once

#include "app/console.hpp"
#include "pipeline/output/results/summary.hpp"
#include "pipeline/run/batch/batch_run.hpp"

namespace framelane::app {

/// On standard output. `patterns` are the outputs as the user named them.
void list_plan(std::span<const batch::Entry> entries, const OutputSettings& patterns);

void report_run(Console& console, const results::Summary& summary);

/// A table of the inputs, and the totals.
void report_batch(Console& console, std::span<const batch::Entry> entries,
                  std::span<const batch::Outcome> outcomes, std::span<const std::unique_ptr<Backend>> devices,
                  double seconds);

}  // namespace framelane::app
