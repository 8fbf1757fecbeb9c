// A video with the input's timestamps and sound. The first frame sets its size, and later ones are scaled to
// that. The file can be played at any moment, less about its last second.
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/video/frame_exporter.hpp"
#include "pipeline/output/video/muxer.hpp"
#include "pipeline/output/video/track_writer.hpp"
#include "pipeline/output/video/video_encoder.hpp"

namespace framelane {
namespace {

/// Every common frame rate, those of NTSC too, is a whole number of these.
constexpr AVRational fine_time_base{1, 120000};

/// AVI has a slot for every tick, and leaves those empty that get no frame.
AVRational avi_time_base(const InputInfo& input) {
    constexpr double least_slots = 120;
    const double slots_per_frame =
        input.even_rate ? 1 : std::max(std::ceil(least_slots / input.frame_rate), 2.0);
    return av_inv_q(av_d2q(input.frame_rate * slots_per_frame, 1000000));
}

const Container& container_of(const SinkSettings& video) {
    return *std::ranges::find(containers(), lowercase(video.path.extension().string()),
                              &Container::extension);
}

}  // namespace

class VideoWriter final : public Sink {
public:
    static constexpr Content content = Content::pictures;

    static std::vector<std::string_view> extensions() {
        std::vector<std::string_view> all(containers().size());
        std::ranges::transform(containers(), all.begin(), &Container::extension);
        return all;
    }

    static void check_settings(const SinkSettings& settings) {
        choose_codec(container_of(settings), settings);
    }

    /// Further tracks and subtitles could give away what the chain hides, or what is muted.
    static void suit_input(const SinkSettings& settings, bool redacts, InputSettings& input) {
        input.carry = redacts || !settings.mutes.empty() ? Carry::main_sound : Carry::everything;
        input.checks_rate |= container_of(settings).is_avi();
    }

    explicit VideoWriter(const SinkContext& context)
        : context_(context),
          container_(container_of(context.settings)),
          backend_(context.backend.fork()),
          exporter_(*backend_, context.settings.overlay),
          muxer_(context.settings.path, container_.muxer) {
        initialize_libav();
    }

    void write(Frame& frame) override {
        if (!encoder_) begin(frame);
        if (frame.size() != size_ && !std::exchange(said_scaling_, true))
            context_.log.note("the picture's size changed; the video keeps its first size");

        const SourceFrame& source = frame.source();
        const AvFrame picture = exporter_.render_for(encoder_->context(), frame, size_);
        encoder_->encode(*picture, source.time - origin_, source.duration, video_sink());
        last_time_ = source.time;
        last_duration_ = source.duration;
        if (tracks_) tracks_->write_before(source.time + source.duration);
    }

    void finish(const std::stop_token& hurry) override {
        if (!begun_) return;
        encoder_->finish(video_sink());
        if (tracks_) tracks_->finish(last_time_, last_duration_);
        muxer_.finish();
        if (container_.is_mp4()) make_plain(hurry);
    }

private:
    void make_plain(const std::stop_token& hurry) {
        const std::filesystem::path& path = context_.settings.path;
        bool is_plain = false;
        try {
            is_plain = defragment(path, container_.muxer, last_duration_,
                                  tracks_ ? tracks_->additions() : Additions{}, hurry);
        } catch (const std::exception& error) {
            context_.log.warn(path.string() + " is whole, but stays a fragmented MP4: " + error.what());
        }
        if (!is_plain && tracks_ && tracks_->has_additions())
            context_.log.warn(path.string() + " has no subtitles or chapters, because it stays fragmented");
    }

    void begin(Frame& first) {
        size_ = first.size();
        origin_ = first.source().time;
        const double rate = context_.input.frame_rate;
        const bool is_avi = container_.is_avi();
        encoder_.emplace(EncoderRequest{.codec = choose_codec(container_, context_.settings),
                                        .quality = context_.settings.quality,
                                        .size = size_,
                                        .frame_rate = rate,
                                        .time_base = is_avi ? avi_time_base(context_.input) : fine_time_base,
                                        .global_header = muxer_.wants_global_header(),
                                        .in_order = is_avi,
                                        .live = context_.input.live,
                                        .gpu = backend_->cuda_handles()},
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
        if (context_.input.bypass) tracks_.emplace(context_, container_, muxer_, origin_);

        // Whatever is written goes to the file within half a second of video, in a form that plays as it is.
        Options options;
        options.set("flush_packets", "1");
        options.set("max_interleave_delta", "400000");
        options.set("cluster_time_limit", "400");
        options.set("frag_duration", "400000");
        options.set("movflags", "+delay_moov+default_base_moof");
        // Or a transport stream gives only one in several packets of sound its time.
        options.set("pes_payload_size", "0");
        muxer_.begin(context_.files, options);
        begun_ = true;
    }

    VideoEncoder::Sink video_sink() {
        return [this](AVPacket& packet) {
            if (container_.is_avi()) leave_slots_empty(packet.dts);
            muxer_.write(packet, *video_stream_, encoder_->context().time_base);
        };
    }

    /// libavformat does that itself only for shorter pauses.
    void leave_slots_empty(int64_t next_frame) {
        constexpr int64_t longest_pause = 50000;
        while (next_frame - last_slot_ > longest_pause) {
            const AvPacket empty = make_packet();
            check(av_new_packet(empty.get(), 0), "cannot write a pause");
            empty->pts = empty->dts = last_slot_ += longest_pause;
            muxer_.write(*empty, *video_stream_, encoder_->context().time_base);
        }
        last_slot_ = next_frame;
    }

    SinkContext context_;
    const Container& container_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    Muxer muxer_;
    std::optional<VideoEncoder> encoder_;
    std::optional<TrackWriter> tracks_;
    AVStream* video_stream_ = nullptr;

    Size size_;
    double origin_ = 0, last_time_ = 0;  // In the input's time.
    double last_duration_ = 0;
    int64_t last_slot_ = 0;
    bool begun_ = false, said_scaling_ = false;
};

template const SinkType& sink_type_of<VideoWriter>();

}  // namespace framelane
