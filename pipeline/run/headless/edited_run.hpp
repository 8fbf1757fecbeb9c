// What a run does first if it has edits.
#pragma once

#include "pipeline/review/review.hpp"
#include "pipeline/run/headless/run_settings.hpp"

namespace framelane {

/// Analyses the input if the edits need that, and warns of those that do not fit. Returns null for a run
/// without edits. Throws `Error`, and `Interrupted` after a stop.
std::shared_ptr<const review::Review> review_for(const RunSettings& settings, const RunContext& context,
                                                 Backend& backend);

}  // namespace framelane
