#include "pipeline/input/reader/frame_clock.hpp"

namespace framelane {

FramePosition FrameClock::place(const AVFrame& frame, const Demuxer& demuxer, std::optional<double> outage) {
    const AVRational time_base = demuxer.video().time_base;
    std::optional<double> stamp;
    if (frame.best_effort_timestamp != AV_NOPTS_VALUE)
        stamp = seconds_of(frame.best_effort_timestamp, time_base);
    // A playlist's clock goes on through an outage, and the frames before it came early.
    constexpr double longest_lead = 60;
    if (outage && !(is_bursty_ && timeline_.carry_on(stamp, *outage + longest_lead)))
        timeline_.restart(*outage);

    ++last_.index;
    last_.duration = duration_of(frame) > 0 ? seconds_of(duration_of(frame), time_base) : 1 / frame_rate_;
    last_.time = timeline_.place(stamp, last_.duration, demuxer.has_splices());
    last_.paused = timeline_.paused();
    return last_;
}

void FrameClock::skip(int64_t frames) {
    last_.index += frames;
    if (frames > 0) timeline_.allow_gap();
}

void FrameClock::go_to(const SeekPoint& point) {
    last_.index = point.index - 1;
    timeline_.resume(point.clock_offset, point.paused);
    last_.paused = point.paused;
}

void FrameClock::go_to_start() {
    last_.index = -1;
    timeline_ = {};
}

}  // namespace framelane
