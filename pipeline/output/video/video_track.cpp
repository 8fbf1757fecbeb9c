#include "pipeline/output/video/video_track.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/libav/picture_marks.hpp"
#include "pipeline/output/gate.hpp"
#include "pipeline/output/video/interleaver.hpp"

namespace framelane {
namespace {

class EncodedTrack final : public VideoTrack {
public:
    EncodedTrack(const SinkContext& context, const Container& container, bool wants_global_header,
                 std::optional<KeyFrames> keys)
        : encoding_(Encoding::shared(context, container, keys)),
          output_(encoding_->join(context.settings, wants_global_header, keys)) {}

    bool add(Frame& frame) override {
        encoding_->add(frame, output_);
        return true;
    }

    void finish() override { encoding_->finish(); }
    bool lags() const override { return encoding_->lags(); }

    std::vector<AvPacket> take_packets() override {
        std::vector<AvPacket> packets = encoding_->take_packets(output_);
        for (const AvPacket& packet : packets) packet->time_base = encoding_->codec().time_base;
        return packets;
    }

    void describe(AVStream& stream) override {
        const AVCodecContext& codec = encoding_->codec();
        check(avcodec_parameters_from_context(stream.codecpar, &codec), "cannot describe the video");
        stream.codecpar->format = layout_for(codec);
        const VideoPicture& picture = encoding_->picture();
        if (picture.keeps_samples) stream.sample_aspect_ratio = codec.sample_aspect_ratio;
        if (picture.format.hdr_metadata) set_hdr_metadata(stream, *picture.format.hdr_metadata);
        stream.time_base = codec.time_base;
        stream.avg_frame_rate = codec.framerate;
    }

private:
    std::shared_ptr<Encoding> encoding_;
    size_t output_;
};

class CopiedTrack final : public VideoTrack {
public:
    explicit CopiedTrack(const SinkContext& context) : context_(context) {}

    bool add(Frame& frame) override {
        if (frame.is_redacted)
            throw Error(context_.settings.name() + " cannot be copied, because the chain hides");
        for (const VideoPacket& packet : context_.gate.video_packets()) {
            if (!origin_) origin_ = frame.source().time;
            AVPacket& own = *waiting_.emplace_back(VideoPacket{copy_of(*packet.data), packet.format}).data;
            own.time_base = VideoPacket::time_base;
            Interleaver::shift(own, *origin_);
        }
        return origin_.has_value();
    }

    void finish() override { is_finished_ = true; }
    bool has_new_format() const override { return !waiting_.empty() && waiting_.front().format != format_; }

    /// The durations in an MP4's fragment must add up to the decode times, so each packet waits for the next.
    std::vector<AvPacket> take_packets() override {
        std::vector<AvPacket> packets;
        while (waiting_.size() > (is_finished_ ? 0 : 1) && !has_new_format()) {
            AVPacket& packet = *packets.emplace_back(std::move(waiting_.front().data));
            waiting_.pop_front();
            if (waiting_.empty()) break;
            // Before an outage, a file or a clip may end.
            const int64_t step = waiting_.front().data->dts - packet.dts;
            if (seconds_of(step, packet.time_base) < 1) packet.duration = step;
        }
        return packets;
    }

    void describe(AVStream& stream) override {
        format_ = waiting_.front().format;
        check(avcodec_parameters_copy(stream.codecpar, format_.get()), "cannot describe the video");
        stream.time_base = VideoPacket::time_base;
        stream.sample_aspect_ratio = format_->sample_aspect_ratio;
        stream.avg_frame_rate = av_d2q(context_.input.frame_rate, 1001000);
    }

private:
    SinkContext context_;
    std::optional<double> origin_;
    std::shared_ptr<const AVCodecParameters> format_;
    std::deque<VideoPacket> waiting_;
    bool is_finished_ = false;
};

/// Returns why the input's packets cannot go there, or nothing.
std::string obstacle_to_copying(const InputInfo& input, const Container& container, bool is_wanted) {
    if (input.codec.empty()) return "its pictures are not stored as an upright video";
    // Nobody expects every player to show a Matroska file.
    const bool is_tolerated = is_wanted && container.muxer == "matroska" && input.codec != "rawvideo";
    if (is_tolerated || std::ranges::count(container.codecs, input.codec) > 0) return "";
    return fmt::format("its codec is {}, which players do not expect in {}", input.codec, container.muxer);
}

}  // namespace

bool must_copy(const SinkSettings& settings) {
    const bool is_video = settings.content == Content::pictures || settings.content == Content::clips;
    return is_video && settings.get<VideoSettings>().codec == "copy";
}

void check_codec(const Container& container, const SinkSettings& settings) {
    if (!must_copy(settings) || settings.is_pipe())
        return static_cast<void>(choose_codec(container, settings));
    if (container.is_avi())
        throw UsageError("--codec copy cannot write AVI, which has no timestamps; use .mkv");
    if (settings.get<VideoSettings>().bit_rate)
        throw UsageError("--codec copy encodes nothing, and so takes no --bitrate");
    if (settings.get<VideoSettings>().pixel_format.value_or(PixelFormat::source) != PixelFormat::source)
        throw UsageError("--codec copy encodes nothing, and so keeps the source's pixel format");
}

std::unique_ptr<VideoTrack> make_video_track(const SinkContext& context, const Container& container,
                                             bool wants_global_header, std::optional<KeyFrames> keys) {
    const bool is_wanted = must_copy(context.settings);
    if (is_wanted || context.settings.may_copy) {
        const std::string obstacle = obstacle_to_copying(context.input, container, is_wanted);
        if (obstacle.empty()) return std::make_unique<CopiedTrack>(context);
        if (is_wanted)
            throw Error(fmt::format("{}: it cannot be copied, because {}; leave out --codec copy",
                                    context.input.name, obstacle));
        context.log.note(fmt::format("{}: the clips are encoded, because {}", context.input.name, obstacle));
    }
    return std::make_unique<EncodedTrack>(context, container, wants_global_header, keys);
}

}  // namespace framelane
