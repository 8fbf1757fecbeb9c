#include "pipeline/media/audio_aligner.hpp"

namespace framelane::media {

void AudioAligner::take(AvPacket packet, const AVStream& stream, const VideoClock& video) {
    constexpr size_t most_early_packets = 1000;
    constexpr double lead = 0.1;  // A decoder needs a little of what comes before the start.
    if (stream.codecpar->codec_id != feed_->codec().codec_id) return;
    if (!video.offset) {
        if (early_.size() < most_early_packets) early_.push_back(std::move(packet));
        return;
    }
    const double tick = av_q2d(stream.time_base), duration = static_cast<double>(packet->duration) * tick;
    double time =
        packet->pts == AV_NOPTS_VALUE ? end_ : static_cast<double>(packet->pts) * tick + *video.offset;
    // At a splice, the new clock's audio comes before the frame that tells its offset.
    const bool spliced = time < end_ - 0.5 || time > end_ + Timeline::longest_pause;
    if (video.has_splices && spliced && std::abs(video.time - end_) < 2 && std::abs(time - video.time) > 2)
        time = end_;
    end_ = time + duration;
    if (end_ >= start_ - lead) feed_->add({std::move(packet), time, duration});
}

}  // namespace framelane::media
