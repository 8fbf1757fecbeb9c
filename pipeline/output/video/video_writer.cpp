// A video in one file, with the input's timestamps and sound. It can be played at any moment, less what is
// still being encoded.
#include "pipeline/output/define.hpp"
#include "pipeline/output/disk_wait.hpp"
#include "pipeline/output/video/segment_writer.hpp"
#include "pipeline/output/video/stream_writer.hpp"

namespace framelane {

class VideoWriter final : public VideoSink {
public:
    static std::vector<std::string_view> extensions() {
        std::vector<std::string_view> all(containers().size());
        std::ranges::transform(containers(), all.begin(), &Container::extension);
        return all;
    }

    static SinkOptions options() { return options_of<PictureSettings, VideoSettings, KeepSettings>(); }

    static void check_settings(const SinkSettings& settings) {
        check_codec(container_of(settings), settings);
    }

    static void configure_input(const SinkSettings& settings, InputSettings& input) {
        VideoSink::configure_input(settings, input);
        input.checks_rate |= container_of(settings).is_avi();
    }

    static std::unique_ptr<Sink> make(const SinkContext& context) {
        const SinkSettings& settings = context.settings;
        if (settings.is_segmented())
            return std::make_unique<SegmentWriter>(context, settings.path,
                                                   container_of(settings).for_part("a segment"),
                                                   KeyFrames{settings.get<VideoSettings>().segment.value()});
        // A pipe's reader may be slow, and must not hold up a live input.
        if (context.input.live && settings.is_pipe()) return make_pipe_writer(context);
        return std::make_unique<VideoWriter>(context);
    }

    explicit VideoWriter(const SinkContext& context) : VideoSink(context, container_of(context.settings)) {}

    void write(Frame& frame) override {
        VideoSink::write(frame);
        disk_.report();
    }

private:
    void begin(const SourceFrame& /*first*/) override {
        AvOptions options;
        set_prompt_muxing(options);
        disk_.attempt([&] { muxer_.begin(context_.files, options); });
    }

    void take(AVPacket& packet, const AVStream& stream, AVRational time_base) override {
        if (disk_.is_waiting() || sequel_) return take_after_full_disk(packet, stream, time_base);
        disk_.attempt([&] {
            if (container_.is_avi() && stream.index == video_index) leave_slots_empty(packet.dts, time_base);
            muxer_.write(packet, stream, time_base);
        });
    }

    /// What was written is set aside, and the video begins again at a key frame.
    void take_after_full_disk(AVPacket& packet, const AVStream& stream, AVRational time_base) {
        packet.time_base = time_base;
        packet.stream_index = stream.index;
        if (disk_.is_waiting() && !(Interleaver::is_key_frame(packet) && disk_.may_try_again())) return;
        disk_.attempt([&] {
            if (disk_.is_waiting()) begin_sequel(seconds_of(packet.pts, time_base));
            if (seconds_of(packet.pts, time_base) < sequel_start_) return;
            Interleaver::shift(packet, sequel_start_);
            sequel_->write(packet, sequel_->stream(stream.index), time_base);
        });
    }

    void begin_sequel(double start) {
        sequel_start_ = start;
        sequel_ = std::make_unique<Muxer>(context_.settings.path, container_.muxer);
        sequel_->add_streams_of(muxer_.format());
        set_aside(context_.settings.path, context_.log);
        AvOptions options;
        set_prompt_muxing(options);
        sequel_->begin(context_.files, options);
    }

    void end(const std::stop_token& abort_token) override {
        disk_.report();
        if (sequel_) return sequel_->finish();
        muxer_.finish();
        if (!container_.is_mp4()) return;
        const std::filesystem::path& path = context_.settings.path;
        const bool is_plain =
            path != "-" &&
            defragment(path, container_.muxer, last_duration_,
                       side_streams_ ? side_streams_->additions() : Additions{}, context_.log, abort_token);
        if (!is_plain && side_streams_ && side_streams_->has_additions())
            context_.log.warn(context_.settings.name() +
                              " has no subtitles or chapters, because it stays fragmented");
    }

    /// libavformat does that itself only for shorter pauses.
    void leave_slots_empty(int64_t next_frame, AVRational time_base) {
        constexpr int64_t longest_pause = 50000;
        while (next_frame - last_slot_ > longest_pause) {
            const AvPacket empty = make_packet();
            check(av_new_packet(empty.get(), 0), "cannot write a pause");
            empty->pts = empty->dts = last_slot_ += longest_pause;
            muxer_.write(*empty, muxer_.stream(video_index), time_base);
        }
        last_slot_ = next_frame;
    }

    int64_t last_slot_ = 0;
    DiskWait disk_{context_};
    std::unique_ptr<Muxer> sequel_;
    double sequel_start_ = 0;
};

template const SinkType& sink_type_of<VideoWriter>();

}  // namespace framelane
