// The edits that the viewer has saved for an input. Whoever made them expects them in what is published.
#pragma once

#include "pipeline/run/headless/run_settings.hpp"

namespace framelane::batch {

/// Returns the run's edits, and those of the input's own that hide or mute something in this run.
/// `hands_on_frames` says that a caller gets the frames and their sound. Throws `Error` that names the file.
std::optional<review::Edits> with_own_edits(const RunSettings& settings, const RunContext& context,
                                            bool hands_on_frames);

}  // namespace framelane::batch
