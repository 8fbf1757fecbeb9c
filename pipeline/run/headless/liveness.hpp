#pragma once

#include <atomic>
#include <utility>

#include "pipeline/frame/scene_event.hpp"
#include "pipeline/input/input_info.hpp"

namespace framelane {

/// Tells when a live input has fallen silent, gone offline and come back.
class Liveness {
public:
    /// The decode thread calls it.
    void note_outage() { has_outage_ = true; }

    bool is_offline() const { return is_offline_; }

    /// The input could not be opened at first.
    void note_absence() {
        is_offline_ = true;
        last_arrival_ = Clock::now();
    }

    /// Call it for each frame that comes. Returns the event if the frame ends an outage.
    std::optional<SceneEvent> note_frame(const SourceFrame& frame) {
        const double seconds_away = seconds_silent();
        last_arrival_ = Clock::now();
        last_.place_at(frame);
        frame_seconds_ = frame.duration;
        if (!std::exchange(is_offline_, false)) return std::nullopt;
        SceneEvent online = last_;
        online.type = SceneEvent::Type::online;
        online.seconds = seconds_away;
        return online;
    }

    /// Call it when no frame waits. It gives one event for each outage after the first frame.
    std::optional<SceneEvent> take_outage() {
        if (!last_arrival_ || !has_outage_.exchange(false) || std::exchange(is_offline_, true))
            return std::nullopt;
        SceneEvent offline = last_;
        if (last_.clock) offline.clock = seconds_after(*last_.clock, seconds_silent());
        return offline;
    }

    /// Whether stages should stop waiting for the frames that they look ahead to. A redaction waits as long
    /// as the input may be silent, because what comes after a mere hiccup may show somebody whom it must
    /// hide.
    bool has_fallen_silent(const InputInfo& input, bool hides, std::chrono::milliseconds timeout) const {
        const double patience =
            hides ? std::chrono::duration<double>(timeout).count() : std::max(1.0, 3 * frame_seconds_);
        return is_offline_ || (input.live && !input.bursty && seconds_silent() > patience);
    }

private:
    using Clock = std::chrono::steady_clock;

    double seconds_silent() const {
        return last_arrival_ ? std::chrono::duration<double>(Clock::now() - *last_arrival_).count() : 0;
    }

    std::atomic<bool> has_outage_ = false;
    bool is_offline_ = false;
    std::optional<Clock::time_point> last_arrival_;
    SceneEvent last_{SceneEvent::Type::offline};
    double frame_seconds_ = 0;
};

}  // namespace framelane
