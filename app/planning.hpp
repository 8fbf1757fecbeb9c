#pragma once

#include "app/commands.hpp"
#include "pipeline/run/batch/plan.hpp"

namespace framelane::app {

struct Plan {
    RunSettings common;
    std::vector<batch::Entry> entries;
};

/// All that `process` checks and warns of before it starts. Throws `Error`.
Plan plan_processing(const PipelineOptions& options, const ProcessOptions& wanted, const Log& log);

}  // namespace framelane::app
