// Subtitles are copied, or if they are text, rewritten in the container's own format.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "kernels/error.hpp"
#include "pipeline/output/video/output_stream.hpp"

namespace framelane {
namespace {

constexpr std::string_view subtitle_failure = "cannot convert the subtitles";

/// Cuts off what lies before the first frame. Returns false if nothing is left.
bool trim(TimedPacket& packet) {
    if (packet.time >= 0) return true;
    packet.duration = packet.end();
    packet.time = 0;
    return packet.duration > 0;
}

class SubtitleCopy final : public OutputStream {
public:
    explicit SubtitleCopy(const AVCodecParameters& input) : input_(input) {}

    void describe(AVStream& stream) const override { describe_copy(input_, stream); }
    void add(TimedPacket packet, const Sink& sink) override {
        if (trim(packet)) sink(stamped(packet), microseconds);
    }

private:
    const AVCodecParameters& input_;
};

class SubtitleConverter final : public OutputStream {
public:
    SubtitleConverter(const AVCodecParameters& input, AVCodecID output)
        : decoder_(open_decoder(input, microseconds)) {
        const AVCodec* codec = avcodec_find_encoder(output);
        if (codec == nullptr)
            throw Error(fmt::format("this build of FFmpeg cannot encode {}", avcodec_get_name(output)));
        encoder_ = make_codec(*codec);
        encoder_->time_base = microseconds;
        if (decoder_->subtitle_header != nullptr) {  // It holds the styles that the lines refer to.
            encoder_->subtitle_header = reinterpret_cast<uint8_t*>(allocated(av_strndup(
                reinterpret_cast<const char*>(decoder_->subtitle_header), decoder_->subtitle_header_size)));
            encoder_->subtitle_header_size =
                static_cast<int>(std::strlen(reinterpret_cast<const char*>(encoder_->subtitle_header)));
        }
        check(avcodec_open2(encoder_.get(), codec, nullptr), subtitle_failure);
    }

    void describe(AVStream& stream) const override {
        check(avcodec_parameters_from_context(stream.codecpar, encoder_.get()), subtitle_failure);
        stream.time_base = {1, 1000};
    }

    void add(TimedPacket packet, const Sink& sink) override {
        if (!trim(packet)) return;
        AVSubtitle subtitle{};
        const Owned<AVSubtitle, avsubtitle_free> contents(&subtitle);
        int is_whole = 0;
        if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &is_whole, &stamped(packet)) < 0)
            throw UnreadablePacket();
        if (is_whole == 0 || subtitle.num_rects == 0) return;

        constexpr int room_for_markup = 1 << 12;
        AvPacket line = make_packet();
        check(av_new_packet(line.get(), 4 * packet.data->size + room_for_markup), subtitle_failure);
        subtitle.start_display_time = 0;
        const int size = avcodec_encode_subtitle(encoder_.get(), line->data, line->size, &subtitle);
        if (size < 0) throw UnreadablePacket();
        av_shrink_packet(line.get(), size);
        line->flags = AV_PKT_FLAG_KEY;
        packet.data = std::move(line);
        sink(stamped(packet), microseconds);
    }

private:
    AvCodec decoder_, encoder_;
};

bool is_text(AVCodecID codec) {
    const AVCodecDescriptor* kind = avcodec_descriptor_get(codec);
    return kind != nullptr && (kind->props & AV_CODEC_PROP_TEXT_SUB) != 0 && codec != AV_CODEC_ID_EIA_608;
}

}  // namespace

std::unique_ptr<OutputStream> make_subtitles(const AVCodecParameters& input, const Container& container) {
    if (std::ranges::count(container.subtitles, input.codec_id) > 0)
        return std::make_unique<SubtitleCopy>(input);
    if (container.subtitles.empty() || !is_text(container.subtitles.front()) || !is_text(input.codec_id))
        throw Error(
            fmt::format("{} does not take {}", container.extension, avcodec_get_name(input.codec_id)));
    return std::make_unique<SubtitleConverter>(input, container.subtitles.front());
}

}  // namespace framelane
