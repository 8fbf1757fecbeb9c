#pragma once

#include <cmath>
#include <deque>
#include <map>

#include "pipeline/output/video/parallel_encoder.hpp"

namespace framelane {

/// Which period of that length a time lies in, from 0. Times that were rounded to milliseconds count as
/// meant.
inline int64_t period_number(double time, double length) {
    constexpr double rounding = 0.0006;
    return static_cast<int64_t>(std::floor((time + rounding) / length));
}

/// Turns pictures into packets with whole and valid times, whichever encoder makes them.
class VideoEncoder {
public:
    /// Packets have times in the context's time base.
    using Sink = PacketSink;

    /// Settles the request as `open_video_encoder` does. Throws `Error` if no encoder opens.
    VideoEncoder(EncoderRequest& request, const Log& log);

    const AVCodecContext& context() const { return *context_; }
    /// Whether packets come in bursts, many seconds after their pictures.
    bool lags() const { return parallel_.has_value(); }

    /// `picture` is in the context's format. Times are in seconds of the output.
    void encode(AVFrame& picture, double time, double duration, const Sink& sink);
    void finish(const Sink& sink) { send(nullptr, sink); }

private:
    int64_t ticks(double seconds) const;
    void send(const AVFrame* picture, const Sink& sink);

    AvCodec context_;
    std::optional<ParallelEncoder> parallel_;
    std::vector<double> key_periods_;
    int64_t last_pts_ = -1;
    std::map<int64_t, int64_t> durations_;  // By timestamp; encoders do not pass them on.
    std::deque<int64_t> decode_times_;      // Of the packets to come.
};

}  // namespace framelane
