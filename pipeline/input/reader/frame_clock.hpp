#pragma once

#include "pipeline/input/demux/demuxer.hpp"
#include "pipeline/input/timeline.hpp"

namespace framelane {

/// Many containers round times to milliseconds, and so do people.
constexpr double time_tolerance = 0.0006;

/// Where a frame lies in its input.
struct FramePosition {
    int64_t index = -1;
    double time = 0, duration = 0;
    double paused = 0;  ///< The seconds before it that `time` leaves out, as in `Timeline::paused`.
};

/// Gives each decoded frame its number and time, across splices, seeks and outages.
class FrameClock {
public:
    /// `frame_rate` serves frames that do not state their duration.
    FrameClock(double frame_rate, bool is_bursty) : frame_rate_(frame_rate), is_bursty_(is_bursty) {}

    /// Call for each frame in order. `outage` is how many seconds the input was away before it.
    FramePosition place(const AVFrame& frame, const Demuxer& demuxer, std::optional<double> outage);

    /// The last frame's time and duration. The index is the one before the next frame's.
    const FramePosition& last() const { return last_; }
    int64_t next_index() const { return last_.index + 1; }
    /// What to add to a timestamp; known once a frame had one.
    std::optional<double> offset() const { return timeline_.offset(); }

    // These three say where the next frame comes from, if it does not simply follow.

    void skip(int64_t frames);
    void go_to(const SeekPoint& point);
    void go_to_start();

private:
    double frame_rate_;
    bool is_bursty_;
    Timeline timeline_;
    FramePosition last_;
};

}  // namespace framelane
