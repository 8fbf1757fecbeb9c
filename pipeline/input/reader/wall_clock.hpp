#pragma once

#include "pipeline/input/input_info.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane {

/// Tells the clock time of each frame.
class WallClock {
public:
    /// `stated` is when the input says that it began.
    WallClock(const InputSettings& input, const InputInfo& info, std::optional<ClockTime> stated)
        : goes_by_arrival_(info.live && !input.clock),
          is_bursty_(info.bursty),
          origin_(input.clock || info.live ? input.clock : stated) {}

    /// Call it when the frame comes.
    std::optional<ClockTime> time_of(double frame_time) {
        if (goes_by_arrival_) {
            // A camera's own clock drifts, so only the frames of a burst, which come late, go by that.
            constexpr std::chrono::seconds longest_burst(60);
            const ClockTime by_arrival = seconds_after(clock_now(), -frame_time);
            const bool is_late =
                is_bursty_ && origin_ && by_arrival > *origin_ && by_arrival < *origin_ + longest_burst;
            if (!is_late) origin_ = by_arrival;
        }
        if (!origin_) return std::nullopt;
        return seconds_after(*origin_, frame_time);
    }

private:
    bool goes_by_arrival_, is_bursty_;
    std::optional<ClockTime> origin_;
};

}  // namespace framelane
