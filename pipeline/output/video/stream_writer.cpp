// A video to a server, or to whatever listens at an address.
#include "pipeline/output/video/stream_writer.hpp"

#include "pipeline/base/text.hpp"
#include "pipeline/libav/protocols.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/video/stream_transport.hpp"
#include "pipeline/output/video/video_sink.hpp"

namespace framelane {
namespace {

Container stream_container(const SinkSettings& settings) {
    if (!is_address(settings.path)) return container_of(settings).for_part("a live pipe");
    const std::string address = lowercase(settings.path.string());
    if (address.starts_with("rtsp"))
        return Container{"", "rtsp", {"h264", "hevc"}, {AV_CODEC_ID_AAC}}.for_part("RTSP");
    if (address.starts_with("rtmp"))
        return Container{"", "flv", {"h264"}, {AV_CODEC_ID_AAC}}.for_part("RTMP");
    return Container{"", "mpegts", {"h264", "hevc"}, {AV_CODEC_ID_AAC}}.for_part("a stream");
}

}  // namespace

class StreamWriter final : public VideoSink {
public:
    static std::vector<std::string_view> extensions() {
        return {"rtsp://", "rtsps://", "rtmp://", "rtmps://", "srt://", "udp://"};
    }
    static SinkOptions options() { return options_of<PictureSettings, VideoSettings, NetworkSettings>(); }

    static void check_settings(const SinkSettings& settings) {
        choose_codec(stream_container(settings), settings);
    }

    explicit StreamWriter(const SinkContext& context)
        : VideoSink(context, stream_container(context.settings), KeyFrames{StreamTransport::key_period}),
          receiver_(context, muxer_),
          sender_(context, receiver_, packets_in(4), "frames") {
        if (is_address(context.settings.path))
            require_protocol(context.settings.path, context.settings.name());
    }

    int64_t undelivered() const override { return sender_.lost(); }

private:
    /// With a sound or two.
    size_t packets_in(double seconds) const {
        constexpr double sound_packets = 100;
        const bool has_sound =
            context_.input.passthrough && !context_.input.passthrough->side_streams.empty();
        return static_cast<size_t>(seconds * (context_.input.frame_rate + (has_sound ? sound_packets : 0))) +
               8;
    }

    void begin(const SourceFrame& /*first*/) override {
        interleaver_.emplace(muxer_.stream_count(), context_.input.live ? 0.3 : 2);
        if (!context_.input.live)
            context_.log.note(context_.settings.name() +
                              " gets the video at its true speed, so the run takes as long as the video");
    }

    void take(AVPacket& packet, const AVStream& stream, AVRational time_base) override {
        interleaver_->push(packet, stream.index, time_base);
        pass_on(false);
    }

    void end(const std::stop_token& /*abort_token*/) override {
        pass_on(true);
        sender_.finish();
    }

    void pass_on(bool has_ended) {
        while (AvPacket packet = interleaver_->pop(has_ended)) {
            const bool is_frame = packet->stream_index == video_index;
            sender_.send({.packet = std::move(packet), .is_counted = is_frame});
        }
    }

    std::optional<Interleaver> interleaver_;
    StreamTransport receiver_;
    AsyncSender sender_;
};

template const SinkType& sink_type_of<StreamWriter>();

std::unique_ptr<Sink> make_pipe_writer(const SinkContext& context) {
    return std::make_unique<StreamWriter>(context);
}

}  // namespace framelane
