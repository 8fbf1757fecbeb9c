// Drives a `TemplateTracker` through an input, from a box that the user drew.
#pragma once

#include "kernels/backend.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/review/drawn_box.hpp"
#include "pipeline/run/core/task.hpp"

namespace framelane::review {

/// Gives `take` a box in whole pixels for each frame after `start`, or with a `direction` of -1, before it.
/// It returns once the content is lost, the input ends or `stop` is requested. Throws `Error`.
void follow(const InputSettings& video, const Keyframe& start, int direction, Backend& backend,
            const std::stop_token& stop, const std::function<void(const Box&)>& take);

/// Its progress is the boxes so far.
using FollowTask = Task<std::vector<Box>>;

/// Does the same in the background, and warns of a failure. `backend` outlives the task.
std::unique_ptr<FollowTask> start_following(const InputSettings& input, const Keyframe& start, int direction,
                                            const Backend& backend, const Log& log);

}  // namespace framelane::review
