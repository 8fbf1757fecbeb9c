#pragma once

#include <algorithm>
#include <optional>

namespace framelane {

/// Tells a hiccup from a chain that is too slow. Frames are better late than lost while a camera's neighbours
/// start, but a chain that never keeps up should see the newest.
class Backlog {
public:
    /// Call it for each frame, with its time in the video and by a steady clock. `is_chain_idle` says that no
    /// earlier frame waits. Returns whether this one may wait for the chain.
    bool may_wait(double video_seconds, double now, bool is_chain_idle) {
        constexpr double most_behind = 1.5;
        const double delay = now - video_seconds;
        behind_ = is_chain_idle || !last_delay_ ? 0 : std::max(behind_ + delay - *last_delay_, 0.0);
        last_delay_ = delay;
        if (behind_ > most_behind) note_drop(now);
        return !drops_until_ || now >= *drops_until_;
    }

    /// Frames wait again once none has been dropped for a while.
    void note_drop(double now) {
        constexpr double calm_seconds = 10;
        drops_until_ = now + calm_seconds;
        behind_ = 0;
    }

private:
    double behind_ = 0;  // The seconds that the chain has lost since it was last idle.
    std::optional<double> last_delay_, drops_until_;
};

}  // namespace framelane
