#pragma once

#include <chrono>
#include <optional>

namespace framelane {

/// When each frame is due, if an input that comes quicker than that, or in bursts, is played at its true
/// rate.
class Schedule {
public:
    using Clock = std::chrono::steady_clock;

    /// The first frame that is asked about is due at once.
    Clock::time_point due(double time) {
        const auto offset = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(time));
        if (!origin_) origin_ = Clock::now() - offset;
        return *origin_ + offset;
    }

    /// Call with each frame, and with when it was asked for. If the source kept it waiting, later frames are
    /// due later too: that delay is no reason to hurry through them or to drop them.
    void forgive_wait(double time, Clock::time_point asked) {
        constexpr std::chrono::seconds least_wait(1);
        const Clock::time_point now = Clock::now();
        const Clock::duration lateness = now - std::max(asked, due(time));
        if (lateness > least_wait) *origin_ += lateness;
    }

private:
    std::optional<Clock::time_point> origin_;
};

}  // namespace framelane
