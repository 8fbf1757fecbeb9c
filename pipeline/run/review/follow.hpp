// Drives a `TemplateTracker` through an input, from a box that the user drew.
#pragma once

#include <mutex>
#include <thread>

#include "kernels/backend.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/review/drawn_box.hpp"

namespace framelane::review {

/// Gives `take` a box in whole pixels for each frame after `start`, or with a `direction` of -1, before it.
/// It returns once the content is lost, the input ends or `stop` is requested. Throws `Error`.
void follow(const InputSettings& video, const Keyframe& start, int direction, Backend& backend,
            const std::stop_token& stop, const std::function<void(const Box&)>& take);

/// The same in the background. Destroying it stops it.
class FollowJob {
public:
    /// `backend` outlives it.
    FollowJob(InputSettings input, const Keyframe& from, int way, const Backend& backend, Log log);

    const Keyframe start;
    const int direction;

    /// As far as it has come.
    std::vector<Box> path() const;
    bool has_ended() const { return ended_; }

private:
    mutable std::mutex mutex_;
    std::vector<Box> path_;
    std::atomic<bool> ended_ = false;
    std::jthread thread_;
};

}  // namespace framelane::review
