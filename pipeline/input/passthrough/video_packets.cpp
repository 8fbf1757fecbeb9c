#include "pipeline/input/passthrough/video_packets.hpp"

extern "C" {
#include <libavcodec/bsf.h>
}

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace framelane {
namespace {

int64_t packet_ticks(double seconds) {
    return std::llround(seconds / av_q2d(VideoPacket::time_base));
}

/// A camera may send its parameter sets only with the key frames, and a container wants them in its header.
void take_header_from(const AVPacket& key, AVCodecParameters& format) {
    AVBSFContext* made = nullptr;
    const AVBitStreamFilter* extractor = av_bsf_get_by_name("extract_extradata");
    if (extractor == nullptr || av_bsf_alloc(extractor, &made) < 0) return;
    const Owned<AVBSFContext, av_bsf_free> filter(made);
    filter->par_in->codec_id = format.codec_id;
    const AvPacket packet = copy_of(key);
    if (av_bsf_init(made) < 0 || av_bsf_send_packet(made, packet.get()) < 0 ||
        av_bsf_receive_packet(made, packet.get()) < 0)
        return;
    size_t size = 0;
    const uint8_t* header = av_packet_get_side_data(packet.get(), AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (header == nullptr) return;
    av_freep(static_cast<void*>(&format.extradata));
    format.extradata = static_cast<uint8_t*>(allocated(av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE)));
    format.extradata_size = static_cast<int>(size);
    std::copy_n(header, size, format.extradata);
}

bool are_alike(const AVCodecParameters& one, const AVCodecParameters& other) {
    return one.codec_id == other.codec_id && one.width == other.width && one.height == other.height &&
           std::ranges::equal(std::span(one.extradata, one.extradata_size),
                              std::span(other.extradata, other.extradata_size));
}

}  // namespace

void VideoPackets::add(AvPacket packet) {
    constexpr size_t most_undecoded = 1000;
    if (undecoded_.size() == most_undecoded) restart();
    has_key_ |= (packet->flags & AV_PKT_FLAG_KEY) != 0;
    // After a reconnection, a playlist repeats what has been passed on already.
    const bool is_repeat = (packet->flags & AV_PKT_FLAG_DISCARD) != 0 && last_dts_;
    if (has_key_ && !is_repeat && packet->size > 0) undecoded_.push_back(std::move(packet));
}

void VideoPackets::restart() {
    undecoded_.clear();
    has_key_ = false;
    is_new_connection_ = true;
}

void VideoPackets::note_frame(const AVFrame& frame, const AVStream& stream, int64_t index, double time,
                              double duration) {
    const auto own = std::ranges::find_if(undecoded_, [&](const AvPacket& packet) {
        return frame.pts == AV_NOPTS_VALUE || packet->pts == frame.pts;
    });
    if (own == undecoded_.end()) return;  // An earlier frame has needed it.
    const auto placed = [&](int64_t stamp) -> std::optional<int64_t> {
        if (stamp == AV_NOPTS_VALUE || frame.pts == AV_NOPTS_VALUE) return std::nullopt;
        return packet_ticks(time + seconds_of(stamp - frame.pts, stream.time_base));
    };
    for (ptrdiff_t left = own - undecoded_.begin() + 1; left > 0; --left, undecoded_.pop_front()) {
        AvPacket packet = std::move(undecoded_.front());
        packet->flags &= AV_PKT_FLAG_KEY;
        const bool has_new_size =
            format_ && (format_->width != frame.width || format_->height != frame.height);
        if (is_new_connection_ || (packet->flags != 0 && has_new_size)) note_format(frame, stream, *packet);
        packet->duration = packet_ticks(duration);
        const int64_t shown = placed(packet->pts).value_or(packet_ticks(time));
        const int64_t earliest = last_dts_ ? *last_dts_ + 1 : INT64_MIN;
        const int64_t likely = std::exchange(is_new_connection_, false)
                                   ? shown - stream.codecpar->video_delay * packet->duration
                                   : std::min(*last_dts_ + packet->duration, shown);
        last_dts_ = packet->dts = std::max(placed(packet->dts).value_or(likely), earliest);
        packet->pts = std::max(shown, packet->dts);
        const std::lock_guard lock(mutex_);
        placed_.push_back({std::move(packet), format_, index});
    }
}

void VideoPackets::note_format(const AVFrame& frame, const AVStream& stream, const AVPacket& key) {
    AvParameters format(allocated(avcodec_parameters_alloc()));
    check(avcodec_parameters_copy(format.get(), stream.codecpar), "cannot copy the video's format");
    // An MP4's header begins with its version, and its packets have no start codes.
    if (format->extradata_size == 0 || format->extradata[0] == 0) take_header_from(key, *format);
    format->width = frame.width;
    format->height = frame.height;
    format->codec_tag = 0;
    if (!format_ || !are_alike(*format, *format_)) format_ = std::move(format);
}

std::vector<VideoPacket> VideoPackets::take_up_to(int64_t frame) {
    const std::lock_guard lock(mutex_);
    std::vector<VideoPacket> taken;
    for (; !placed_.empty() && placed_.front().frame <= frame; placed_.pop_front())
        taken.push_back(std::move(placed_.front()));
    return taken;
}

}  // namespace framelane
