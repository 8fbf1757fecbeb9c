#pragma once

#include <utility>

#include "pipeline/frame/scene_event.hpp"

namespace framelane {

/// Tells when a live chain drops so many frames that tracks break, and crossings are missed.
class Overload {
public:
    /// Call it for each frame that was processed. Returns `overloaded` or `recovered` when that changes.
    std::optional<SceneEvent> add(const SourceFrame& frame) {
        constexpr double window = 5, rate_for_tracks = 10;
        if (frames_++ == 0) {
            start_ = frame.time;
            first_index_ = frame.index;
        }
        const double seconds = frame.time - start_;
        if (seconds < window) return std::nullopt;
        const auto kept = static_cast<double>(std::exchange(frames_, 0) - 1);
        share_ = 1 - kept / static_cast<double>(frame.index - first_index_);
        // It takes less to stay overloaded than to become so, or the events would flap.
        const double limit = (kept / seconds < rate_for_tracks ? 0.25 : 0.5) * (since_ ? 0.6 : 1);
        if ((share_ >= limit) == since_.has_value()) return std::nullopt;
        SceneEvent event{since_ ? SceneEvent::Type::recovered : SceneEvent::Type::overloaded};
        event.place_at(frame);
        event.seconds = since_ ? start_ - *since_ : seconds;
        since_ = since_ ? std::nullopt : std::optional(start_);
        return event;
    }

    /// Of the frames in the last few seconds.
    double dropped_share() const { return share_; }

private:
    int64_t frames_ = 0, first_index_ = 0;
    double start_ = 0, share_ = 0;
    std::optional<double> since_;
};

}  // namespace framelane
