// What a headless run does first if it has edits.
#pragma once

#include "pipeline/review/review.hpp"
#include "pipeline/run/headless/headless_run.hpp"

namespace framelane {

/// Throws a `Stage::misfit` as `Error` if the chain hides, since it would then hide the wrong places.
/// Otherwise it is a warning.
void report_misfit(const std::string& misfit, const ChainTraits& traits, const Log& log);

/// Analyses the input if the edits need that, and warns of those that do not fit. Null for a run without
/// edits. Throws `Error`, and `Interrupted` after a stop.
std::shared_ptr<const review::Review> review_for(const RunSettings& settings, Backend& backend,
                                                 const Log& log, const std::stop_token& stop);

}  // namespace framelane
