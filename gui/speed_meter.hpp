#pragma once

#include "pipeline/engine/stage_times.hpp"
#include "pipeline/run/playback/player.hpp"

namespace framelane::gui {

/// Rates and times over the last second, steady enough to be read.
class SpeedMeter {
public:
    struct Reading {
        double decode_rate = 0, display_rate = 0, window_rate = 0;
        double latency = 0, worst_latency = 0;  ///< In milliseconds.
        std::vector<StageTime> stage_times;
    };

    /// Call when the window has been drawn. `is_new` if it showed `status.shown` for the first time.
    void note_drawn(const Player::Status& status, bool is_new);
    /// Returns whether the reading has changed.
    bool update(const Player::Status& status);

    const Reading& reading() const { return reading_; }
    /// Frames that were processed, but replaced by the next before the window could show them.
    int64_t skipped() const { return played_ - displayed_; }

private:
    using Clock = std::chrono::steady_clock;

    Reading reading_;
    int64_t played_ = 0, displayed_ = 0;
    // Since the period began.
    Clock::time_point began_ = Clock::now();
    int64_t decoded_before_ = 0, displayed_before_ = 0, drawn_ = 0;
    std::vector<double> latencies_;
    results::StageTimes times_;
};

}  // namespace framelane::gui
