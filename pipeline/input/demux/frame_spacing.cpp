#include "pipeline/input/demux/frame_spacing.hpp"

#include <algorithm>
#include <cmath>

namespace framelane {
namespace {

/// In seconds and in order of showing, with a few more than are asked for.
std::vector<double> frame_times(Demuxer& demuxer, const InputSettings& input) {
    constexpr double margin = 20;  // For reordering, and for what comes before the first key frame.
    std::vector<double> times;
    int64_t wanted = 0;
    while (const AvPacket packet = demuxer.read()) {
        const int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        if (stamp == AV_NOPTS_VALUE || packet->size == 0) continue;
        times.push_back(seconds_of(stamp, demuxer.video().time_base));
        const double past = times.back() - times.front() - margin;
        wanted += past >= input.start ? 1 : 0;
        if ((input.end && past > *input.end) || (input.frames && wanted > *input.frames)) break;
    }
    std::ranges::sort(times);
    return times;
}

bool is_even(const std::vector<double>& times, double rate) {
    const double tolerance = std::min(0.005, 0.2 / rate);
    double last_slot = -1;
    for (const double time : times) {
        const double slot = std::round((time - times.front()) * rate);
        if (slot == last_slot || std::abs(time - times.front() - slot / rate) > tolerance) return false;
        last_slot = slot;
    }
    return true;
}

}  // namespace

FrameSpacing measure_spacing(Demuxer& demuxer, const InputSettings& input) {
    const std::vector<double> times = frame_times(demuxer, input);
    const double rate = av_q2d(demuxer.frame_rate());
    FrameSpacing spacing{is_even(times, rate), 1 / rate};
    for (size_t i = 1; i < times.size(); ++i)
        spacing.longest_step = std::max(spacing.longest_step, times[i] - times[i - 1]);
    return spacing;
}

}  // namespace framelane
