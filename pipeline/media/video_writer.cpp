#include "pipeline/media/video_writer.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/media/audio_track.hpp"
#include "pipeline/media/frame_exporter.hpp"
#include "pipeline/media/muxer.hpp"
#include "pipeline/media/video_encoder.hpp"

namespace framelane::media {
namespace {

/// Every common frame rate, those of NTSC too, is a whole number of these.
constexpr AVRational fine_time_base{1, 120000};

class VideoWriter final : public PictureSink {
public:
    VideoWriter(const SinkContext& context, const Container& container)
        : context_(context),
          container_(container),
          exporter_(context.backend, context.settings.overlay),
          muxer_(context.settings.path, container.muxer) {}

    void write(Frame& frame) override {
        if (!encoder_) begin(frame);
        if (frame.size() != size_ && !std::exchange(said_scaling_, true))
            context_.log.note("the picture's size changed; the video keeps its first size");

        const SourceFrame& source = frame.source();
        const AvFrame picture = exporter_.render_for(encoder_->context(), frame, size_);
        encoder_->encode(*picture, source.time - origin_, source.duration, video_sink());
        end_ = source.time + source.duration, last_duration_ = source.duration;
        write_audio_before(end_);
    }

    void finish(const std::stop_token& hurry) override {
        if (!begun_) return;
        encoder_->finish(video_sink());
        write_audio_before(end_);
        if (audio_) audio_->finish(audio_sink());
        muxer_.finish();
        try {
            if (container_.is_mp4())
                defragment(context_.settings.path, container_.muxer, last_duration_, hurry);
        } catch (const std::exception& error) {
            context_.log.warn(context_.settings.path.string() +
                              " is whole, but stays a fragmented MP4: " + error.what());
        }
    }

private:
    void begin(Frame& first) {
        size_ = first.size(), origin_ = first.source().time;
        const double rate = context_.input.frame_rate;
        const bool is_avi = container_.muxer == "avi";  // It has a slot for every tick.
        encoder_.emplace(EncoderRequest{.codec = choose_codec(container_, context_.settings),
                                        .quality = context_.settings.quality,
                                        .size = size_,
                                        .frame_rate = rate,
                                        .time_base = is_avi ? av_d2q(1 / rate, 100000) : fine_time_base,
                                        .global_header = muxer_.wants_global_header(),
                                        .in_order = is_avi,
                                        .live = context_.input.live,
                                        .gpu = context_.backend.cuda_handles()},
                         context_.log);
        const AVCodecContext& codec = encoder_->context();
        video_stream_ = &muxer_.add_stream();
        check(avcodec_parameters_from_context(video_stream_->codecpar, &codec), "cannot describe the video");
        if (codec.hw_frames_ctx != nullptr) video_stream_->codecpar->format = AV_PIX_FMT_YUV420P;
        video_stream_->time_base = codec.time_base;
        video_stream_->avg_frame_rate = codec.framerate;
        // Apple's players take HEVC only under this name.
        if (container_.is_mp4() && codec.codec_id == AV_CODEC_ID_HEVC)
            video_stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
        add_audio_stream();

        // Whatever is written goes to the file within half a second of video, in a form that plays as it is.
        Options options;
        options.set("flush_packets", "1");
        options.set("max_interleave_delta", "400000");
        options.set("cluster_time_limit", "400");
        options.set("frag_duration", "400000");
        options.set("movflags", "+delay_moov+default_base_moof");
        muxer_.begin(context_.files, options);
        begun_ = true;
    }

    void add_audio_stream() {
        if (!context_.input.audio) return;
        try {
            audio_ = std::make_unique<AudioTrack>(context_.input.audio->codec(), container_.audio,
                                                  muxer_.wants_global_header());
        } catch (const Error& error) {
            context_.log.warn(std::string("the video will have no sound: ") + error.what());
            return;
        }
        audio_stream_ = &muxer_.add_stream();
        audio_->describe(*audio_stream_);
    }

    VideoEncoder::Sink video_sink() {
        return
            [this](AVPacket& packet) { muxer_.write(packet, *video_stream_, encoder_->context().time_base); };
    }

    AudioTrack::Sink audio_sink() {
        return [this](AVPacket& packet) { muxer_.write(packet, *audio_stream_, AudioTrack::time_base); };
    }

    void write_audio_before(double time) {
        if (!context_.input.audio) return;
        for (const AudioFeed::Packet& packet : context_.input.audio->take_before(time))
            if (audio_) audio_->add(*packet.data, packet.time - origin_, packet.duration, audio_sink());
    }

    SinkContext context_;
    const Container& container_;
    FrameExporter exporter_;
    Muxer muxer_;
    std::optional<VideoEncoder> encoder_;
    std::unique_ptr<AudioTrack> audio_;
    AVStream *video_stream_ = nullptr, *audio_stream_ = nullptr;

    Size size_;
    double origin_ = 0, end_ = 0;  // In the input's time.
    double last_duration_ = 0;
    bool begun_ = false, said_scaling_ = false;
};

}  // namespace

std::unique_ptr<PictureSink> make_video_writer(const SinkContext& context, const Container& container) {
    return std::make_unique<VideoWriter>(context, container);
}

}  // namespace framelane::media
