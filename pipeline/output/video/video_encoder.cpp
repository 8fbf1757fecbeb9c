#include "pipeline/output/video/video_encoder.hpp"

#include <cmath>
#include <utility>

namespace framelane {

VideoEncoder::VideoEncoder(EncoderRequest& request, const Log& log)
    : context_(open_video_encoder(request, log)), key_periods_(request.key_periods) {
    if (request.encoders > 1) parallel_.emplace(*context_, request, log);
}

int64_t VideoEncoder::ticks(double seconds) const {
    return std::llround(seconds / av_q2d(context_->time_base));
}

void VideoEncoder::encode(AVFrame& picture, double time, double duration, const Sink& sink) {
    const int64_t length = std::max<int64_t>(ticks(duration), 1);
    picture.pts = std::max(ticks(time), last_pts_ + 1);
    const double before = seconds_of(std::exchange(last_pts_, picture.pts), context_->time_base);
    for (const double period : key_periods_)
        if (period_number(seconds_of(picture.pts, context_->time_base), period) >
            period_number(before, period))
            picture.pict_type = AV_PICTURE_TYPE_I;
    durations_[picture.pts] = length;
    // Decode times are the times of showing, delayed by the depth of the reordering. They are made here
    // because FFmpeg 5.1 to 7.0 delays NVENC's by ticks and not by frames, which muxers refuse.
    if (decode_times_.empty() && context_->codec_id != AV_CODEC_ID_AV1)
        for (int ahead = context_->has_b_frames; ahead > 0; --ahead)
            decode_times_.push_back(picture.pts - ahead * length);
    decode_times_.push_back(picture.pts);
    send(&picture, sink);
}

void VideoEncoder::send(const AVFrame* picture, const Sink& sink) {
    const auto stamp = [&](AVPacket& packet) {
        if (const auto duration = durations_.extract(packet.pts)) packet.duration = duration.mapped();
        if (!decode_times_.empty()) {
            packet.dts = decode_times_.front();
            decode_times_.pop_front();
        }
        // A fragment of an MP4 begins where the last one's durations end, so these must add up to the decode
        // times. The last frame's own duration ends the video.
        if (!decode_times_.empty() && packet.pts != last_pts_)
            packet.duration = decode_times_.front() - packet.dts;
        sink(packet);
    };
    if (parallel_)
        parallel_->send(picture, stamp);
    else
        encode_with(*context_, picture, stamp);
}

}  // namespace framelane
