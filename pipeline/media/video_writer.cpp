#include "pipeline/media/video_writer.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/media/audio_track.hpp"
#include "pipeline/media/frame_exporter.hpp"
#include "pipeline/media/muxer.hpp"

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
        const AvFrame picture = exporter_.render(frame, size_, encoder_->pix_fmt);
        picture->pts = last_pts_ = std::max(ticks(source.time - origin_), last_pts_ + 1);
        durations_[picture->pts] = std::max<int64_t>(ticks(source.duration), 1);
        encode(picture.get());
        end_ = source.time + source.duration, last_duration_ = source.duration;
        write_audio_before(end_);
    }

    void finish(const std::stop_token& hurry) override {
        if (!begun_) return;
        encode(nullptr);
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
    int64_t ticks(double seconds) const { return std::llround(seconds / av_q2d(encoder_->time_base)); }

    void begin(Frame& first) {
        size_ = first.size(), origin_ = first.source().time;
        const double rate = context_.input.frame_rate;
        const bool is_avi = container_.muxer == "avi";  // It has a slot for every tick.
        encoder_ = open_video_encoder({.codec = choose_codec(container_, context_.settings),
                                       .quality = context_.settings.quality,
                                       .size = size_,
                                       .frame_rate = rate,
                                       .time_base = is_avi ? av_d2q(1 / rate, 100000) : fine_time_base,
                                       .global_header = muxer_.wants_global_header(),
                                       .in_order = is_avi,
                                       .live = context_.input.live,
                                       .on_gpu = context_.backend.cuda_handles().has_value()},
                                      context_.log);
        video_stream_ = &muxer_.add_stream();
        check(avcodec_parameters_from_context(video_stream_->codecpar, encoder_.get()),
              "cannot describe the video");
        video_stream_->time_base = encoder_->time_base;
        video_stream_->avg_frame_rate = encoder_->framerate;
        // Apple's players take HEVC only under this name.
        if (container_.is_mp4() && encoder_->codec_id == AV_CODEC_ID_HEVC)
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

    void encode(const AVFrame* picture) {
        constexpr std::string_view failure = "cannot encode the video";
        check(avcodec_send_frame(encoder_.get(), picture), failure);
        for (const AvPacket packet = make_packet();;) {
            const int status = avcodec_receive_packet(encoder_.get(), packet.get());
            if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
            check(status, failure);
            if (const auto duration = durations_.extract(packet->pts)) packet->duration = duration.mapped();
            muxer_.write(*packet, *video_stream_, encoder_->time_base);
        }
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
    AvCodec encoder_;
    std::unique_ptr<AudioTrack> audio_;
    AVStream *video_stream_ = nullptr, *audio_stream_ = nullptr;

    Size size_;
    double origin_ = 0, end_ = 0;  // In the input's time.
    double last_duration_ = 0;
    int64_t last_pts_ = -1;
    std::map<int64_t, int64_t> durations_;  // By timestamp; encoders do not pass them on.
    bool begun_ = false, said_scaling_ = false;
};

}  // namespace

std::unique_ptr<PictureSink> make_video_writer(const SinkContext& context, const Container& container) {
    return std::make_unique<VideoWriter>(context, container);
}

}  // namespace framelane::media
