#include "pipeline/output/video/parallel_encoder.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "kernels/error.hpp"

namespace framelane {

ParallelEncoder::Lane::Lane(AVCodecContext& encoder, AvCodec owner, size_t most_waiting)
    : codec(encoder), own_codec(std::move(owner)), pictures(most_waiting), thread([this] { work(); }) {}

void ParallelEncoder::Lane::work() {
    const auto keep = [&](AVPacket& packet) { packets.push(copy_of(packet)); };
    try {
        while (!pictures.exhausted())
            if (const auto picture = pictures.pop(std::chrono::seconds(1)))
                encode_with(codec, picture->get(), keep);
        encode_with(codec, nullptr, keep);
    } catch (...) {
        failure = std::current_exception();
    }
    pictures.close();
    packets.close();
    own_codec.reset();  // That takes a while, which the others spend on their last pictures.
}

ParallelEncoder::ParallelEncoder(AVCodecContext& first, EncoderRequest request, Log log)
    : first_(first),
      request_(std::move(request)),
      log_(std::move(log)),
      full_length_(segment_frames(request_)) {}

ParallelEncoder::~ParallelEncoder() {
    for (Lane& lane : lanes_) lane.pictures.close();
}

ParallelEncoder::Lane& ParallelEncoder::next_lane() {
    if (lanes_.empty()) {
        lanes_.emplace_back(first_, nullptr, full_length_);
    } else if (std::ssize(lanes_) < request_.encoders) {
        try {
            AvCodec another = open_another(first_, request_);
            AVCodecContext& codec = *another;
            lanes_.emplace_back(codec, std::move(another), full_length_);
        } catch (const Error& error) {
            log_.note(fmt::format("going on with {} of {} encoders, because {}", lanes_.size(),
                                  request_.encoders, error.what()));
            request_.encoders = static_cast<int>(lanes_.size());
        }
    }
    return lanes_[turn_++ % lanes_.size()];
}

void ParallelEncoder::send(const AVFrame* picture, const PacketSink& sink) {
    if (picture == nullptr) {
        for (Lane& lane : lanes_) lane.pictures.close();
        return pass_on(sink, true);
    }
    if (segments_.empty() || segments_.back().pictures == segment_length_) begin_segment(*picture);
    deal(*picture);
    ++pictures_;
    if (first_.hw_frames_ctx == nullptr && std::ssize(lanes_) < request_.encoders) {
        constexpr size_t most_prerolled = 12;
        latest_.emplace_back(allocated(av_frame_clone(picture)));
        if (latest_.size() > most_prerolled) latest_.pop_front();
    }
    pass_on(sink, false);
}

/// The last round is shared out evenly, or most cores would be idle while a few encoders finish it.
int ParallelEncoder::length_for_round() const {
    constexpr int shortest = 20;
    const int64_t left = request_.expected_frames - pictures_;
    if (left <= 0) return full_length_;
    return static_cast<int>(
        std::clamp<int64_t>(ceil_div<int64_t>(left, request_.encoders), shortest, full_length_));
}

void ParallelEncoder::begin_segment(const AVFrame& first) {
    if (turn_ % request_.encoders == 0) segment_length_ = length_for_round();
    Lane& lane = next_lane();
    if (lane.next_pts == 0 && !latest_.empty()) {
        segments_.push_back({&lane, latest_.front()->pts, true});
        for (const AvFrame& picture : latest_) deal(*picture);
    }
    latest_.clear();
    // x264 would take a frame before a jump in time for a very long one, and spend many bits on it.
    segments_.push_back({&lane, first.pts - lane.next_pts, false});
}

void ParallelEncoder::deal(const AVFrame& picture) {
    Segment& segment = segments_.back();
    Lane& lane = *segment.lane;
    AvFrame own(allocated(av_frame_clone(&picture)));
    if (segment.pictures++ == 0) own->pict_type = AV_PICTURE_TYPE_I;
    own->pts -= segment.pts_offset;
    lane.next_pts =
        own->pts + std::max<int64_t>(av_rescale_q(1, av_inv_q(first_.framerate), first_.time_base), 1);
    if (!lane.pictures.push(std::move(own))) std::rethrow_exception(lane.failure);
}

void ParallelEncoder::pass_on(const PacketSink& sink, bool waits) {
    while (!segments_.empty()) {
        Segment& oldest = segments_.front();
        Lane& lane = *oldest.lane;
        if (oldest.packets == oldest.pictures) {
            if (segments_.size() == 1) return;
            segments_.pop_front();
        } else if (const auto packet = lane.packets.pop(std::chrono::seconds(waits ? 1 : 0))) {
            ++oldest.packets;
            (*packet)->pts += oldest.pts_offset;
            if (!oldest.is_preroll) sink(**packet);
        } else if (lane.packets.exhausted()) {
            if (lane.failure) std::rethrow_exception(lane.failure);
            throw Error("cannot encode the video: the encoder has left out a frame");
        } else if (!waits) {
            return;
        }
    }
}

}  // namespace framelane
