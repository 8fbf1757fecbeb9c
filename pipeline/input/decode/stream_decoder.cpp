#include "pipeline/input/decode/stream_decoder.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/input/decode/field_pictures.hpp"
#include "pipeline/input/timeline.hpp"

namespace framelane {
namespace {

constexpr size_t max_opening_packets = 1000, max_held_bytes = 64 << 20, max_frames_in_decoder = 32;

bool is_key(const AVPacket& packet) {
    return (packet.flags & AV_PKT_FLAG_KEY) != 0;
}

Decoder::Use use_of(const Demuxer& demuxer) {
    return demuxer.is_live() ? Decoder::Use::live : Decoder::Use::file;
}

KeyPacket place_of(const AVPacket& packet) {
    return {packet.pts, packet.dts, packet.pos};
}

}  // namespace

StreamDecoder::StreamDecoder(Demuxer& demuxer, const std::optional<CudaHandles>& gpu,
                             std::function<void(AvPacket)> on_side_packet)
    : demuxer_(demuxer),
      on_side_packet_(std::move(on_side_packet)),
      entry_points_(*demuxer.video().codecpar),
      decoder_(std::make_unique<Decoder>(demuxer.video(), gpu, use_of(demuxer))),
      trying_gpu_(decoder_->tries_gpu()) {}

AvPacket StreamDecoder::read_video() {
    while (AvPacket packet = demuxer_.read()) {
        if (packet->stream_index != demuxer_.video().index) {
            if (diverted_)
                waiting_side_packets_.push_back(std::move(packet));
            else
                on_side_packet_(std::move(packet));
            continue;
        }
        if (diverted_) waiting_side_packets_.emplace_back();
        if (demuxer_.settings().reads_video_packets) on_side_packet_(copy_of(*packet));
        entry_points_.mark(*packet);
        if (diverted_ && demuxer_.take_damage()) set_mark(*packet, Mark::after_damage);
        return packet;
    }
    return nullptr;
}

AvFrame StreamDecoder::decode() {
    while (true) {
        if (AvFrame frame = decoder_->receive(); frame || decoder_->ended()) return frame;
        AvPacket packet;
        if (held_.empty()) {
            packet = diverted_ ? diverted_() : read_video();
            lost_packets_ |= packet && has_mark(*packet, Mark::after_damage);
        } else {
            packet = std::move(held_.front());
            held_.pop_front();
        }
        decoder_->send(packet.get());
        if (packet && has_mark(*packet, Mark::entry_point)) {
            keys_.push_back(place_of(*packet));
            if (keys_.size() > max_frames_in_decoder) keys_.pop_front();
        }
        if (started_ || !packet) continue;
        if (opening_.empty() && !is_key(*packet) && is_shown(*packet))
            first_pts_ = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        opening_.push_back(std::move(packet));
        // Some decoders have no software to fall back on, and simply fail on every frame.
        if (trying_gpu_ && is_key(*opening_.front()) && decoder_->has_damage()) return nullptr;
        if (opening_.size() > max_opening_packets) opening_.erase(opening_.begin());
    }
}

bool StreamDecoder::is_field(const AvFrame& picture) const {
    return picture && picture->format != AV_PIX_FMT_CUDA &&
           is_field_picture(*picture, demuxer_.video().codecpar->codec_id);
}

bool StreamDecoder::begins_with_fields() {
    if (demuxer_.video().codecpar->codec_id != AV_CODEC_ID_HEVC) return false;
    landed_on_ = next_picture();
    return is_field(landed_on_);
}

AvFrame StreamDecoder::next() {
    AvFrame first = next_picture();
    if (!is_field(first)) return first;
    has_fields_ = true;
    AvFrame second = next_picture();
    if (second && are_one_frame(*first, *second)) return frame_of_fields(*first, *second);
    landed_on_ = std::move(second);
    return frame_of_fields(*first, *first);
}

AvFrame StreamDecoder::next_picture() {
    if (landed_on_) return std::move(landed_on_);
    AvFrame frame = decode();
    if (!started_ && trying_gpu_ &&
        (!frame || frame->format != AV_PIX_FMT_CUDA ||
         is_field_picture(*frame, demuxer_.video().codecpar->codec_id))) {
        frame.reset();
        fall_back_to_software();
        frame = decode();
    }
    // Joining a stream between key frames upsets a decoder, but damages nothing that is shown.
    if (!started_ && !opening_.empty() && (!is_key(*opening_.front()) || demuxer_.is_live())) take_damage();
    if (!started_ && frame && first_pts_) {
        const bool are_stamped =
            *first_pts_ != AV_NOPTS_VALUE && frame->best_effort_timestamp != AV_NOPTS_VALUE;
        const auto before_key =
            std::ranges::find_if(opening_, [](const AvPacket& sent) { return is_key(*sent); });
        lost_at_start_ =
            are_stamped ? seconds_of(frame->best_effort_timestamp - *first_pts_, demuxer_.video().time_base)
                        : seconds_of(before_key - opening_.begin(), av_inv_q(demuxer_.frame_rate()));
    }
    if (started_) opening_.clear();
    started_ = true;
    return frame;
}

/// Starts again with a decoder that is set up for software, with all its threads.
void StreamDecoder::fall_back_to_software() {
    trying_gpu_ = false;
    decoder_ = std::make_unique<Decoder>(demuxer_.video(), std::nullopt, use_of(demuxer_));
    held_.insert(held_.begin(), std::move_iterator(opening_.begin()), std::move_iterator(opening_.end()));
    opening_.clear();
    keys_.clear();
}

std::optional<KeyPacket> StreamDecoder::key_of(const AVFrame& frame) const {
    const auto is_its = [&](const KeyPacket& key) { return key.pts == frame.pts; };
    if (frame.pts != frame.best_effort_timestamp || std::ranges::count_if(keys_, is_its) != 1)
        return std::nullopt;
    return *std::ranges::find_if(keys_, is_its);
}

bool StreamDecoder::land_on(const KeyPacket& key) {
    if (!demuxer_.seek(key)) return false;
    AvPacket packet;
    do packet = read_video();
    while (packet && packet->pts != key.pts && packet->pos <= key.position);
    if (!packet || packet->pts != key.pts || packet->pos != key.position) return false;
    held_.clear();
    held_.push_back(std::move(packet));
    restart_at(key.pts);
    demuxer_.take_damage();  // The jump looks like lost packets.
    return landed_on_ && landed_on_->pts == key.pts;
}

/// Decodes from the first held packet. In an open GOP, some frames that follow it are shown before it, and
/// are dropped.
void StreamDecoder::restart_at(int64_t pts) {
    decoder_->flush();
    opening_.clear();
    keys_.clear();
    started_ = trying_gpu_ = false;
    do landed_on_ = decode();
    while (landed_on_ && landed_on_->pts < pts);
    started_ = true;
    decoder_->take_damage();
}

bool StreamDecoder::has_packet_per_frame() const {
    const AVCodecParameters& codec = *demuxer_.video().codecpar;
    if (has_fields_) return false;
    if (codec.field_order != AV_FIELD_PROGRESSIVE && codec.field_order != AV_FIELD_UNKNOWN) return false;
    const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec.codec_id);
    return codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC ||
           codec.codec_id == AV_CODEC_ID_VP9 || codec.codec_id == AV_CODEC_ID_AV1 ||
           (descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY) != 0);
}

int64_t StreamDecoder::skip_toward(int64_t origin, int64_t target, const OnKey& on_key) {
    const auto has_stamp = [](const AvPacket& packet) { return packet->pts != AV_NOPTS_VALUE; };
    if (!has_packet_per_frame() || !held_.empty() || !std::ranges::all_of(opening_, has_stamp)) return 0;

    const auto after_first = [&](const AvPacket& packet) {
        return is_shown(*packet) && packet->pts > origin;
    };
    const auto longest_step =
        static_cast<int64_t>(Timeline::longest_pause / av_q2d(demuxer_.video().time_base));
    int64_t passed = std::ranges::count_if(opening_, after_first), last_dts = AV_NOPTS_VALUE, key = origin;
    for (size_t held_bytes = 0; held_bytes < max_held_bytes;) {
        AvPacket packet = read_video();
        if (!packet) break;
        const bool spliced =
            last_dts != AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE &&
            (packet->dts < last_dts || (demuxer_.has_splices() && packet->dts - last_dts > longest_step));
        const bool far_enough = spliced || !has_stamp(packet) || packet->pts > target ||
                                (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
        last_dts = packet->dts;
        if (!far_enough && packet->pts > key && has_mark(*packet, Mark::entry_point)) {
            const auto before_key = [&](const AvPacket& held) {
                return after_first(held) && held->pts < key;
            };
            if (key != origin)
                on_key(place_of(*held_.front()), passed + std::ranges::count_if(held_, before_key) + 1);
            passed += std::ranges::count_if(held_, after_first);
            held_.clear();
            held_bytes = 0;
            key = packet->pts;
        }
        held_bytes += packet->size;
        held_.push_back(std::move(packet));
        if (far_enough) break;
    }
    if (key == origin) return 0;

    restart_at(key);
    // The frames that it dropped count as passed too.
    const auto splice = std::ranges::adjacent_find(opening_, [](const AvPacket& a, const AvPacket& b) {
        return b->dts != AV_NOPTS_VALUE && b->dts < a->dts;
    });
    return passed + std::count_if(opening_.begin(), splice == opening_.end() ? splice : splice + 1,
                                  [&](const AvPacket& packet) {
                                      return after_first(packet) &&
                                             (!landed_on_ || packet->pts < landed_on_->pts);
                                  });
}

bool StreamDecoder::release_side_packets() {
    const bool had_any = !waiting_side_packets_.empty();
    while (!waiting_side_packets_.empty()) {
        AvPacket packet = std::move(waiting_side_packets_.front());
        waiting_side_packets_.pop_front();
        if (!packet) break;
        on_side_packet_(std::move(packet));
    }
    return had_any;
}

void StreamDecoder::read_side_streams_until(const std::function<bool()>& enough) {
    for (bool has_more = true; has_more && !enough();) {
        if (waiting_side_packets_.empty()) has_more = read_video() != nullptr;
        release_side_packets();
    }
}

bool StreamDecoder::take_damage() {
    const bool in_container = diverted_ ? std::exchange(lost_packets_, false) : demuxer_.take_damage();
    return decoder_->take_damage() || in_container;
}

}  // namespace framelane
