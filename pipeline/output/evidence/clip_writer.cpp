// A short video around each event. Events whose stretches overlap share one.
//
// A clip is written as the packets come, so a kill leaves one that plays. Past its end it stays open for as
// long as a further event could reach back into it.
#include <future>

#include "pipeline/output/define.hpp"
#include "pipeline/output/evidence/evidence_files.hpp"
#include "pipeline/output/evidence/packet_ring.hpp"
#include "pipeline/output/gate.hpp"
#include "pipeline/output/video/video_sink.hpp"

namespace framelane {

class ClipWriter final : public VideoSink {
public:
    static constexpr Content content = Content::clips;
    static std::vector<std::string_view> extensions() { return {".mp4", ".mkv", ".mov", ".webm"}; }
    static SinkOptions options() {
        return options_of<PictureSettings, VideoSettings, EvidenceSettings, KeepSettings>();
    }

    static void check_settings(const SinkSettings& settings) {
        EvidenceFiles::check_name(settings);
        check_codec(container_of(settings), settings);
    }

    explicit ClipWriter(const SinkContext& context)
        : VideoSink(context, container_of(context.settings).for_part("a clip"), KeyFrames{2}),
          settings_(context.settings.get<EvidenceSettings>()),
          files_(context) {}

    void write(Frame& frame) override {
        follow_hiding(frame.source().time);
        silent_seconds_ = 0;
        VideoSink::write(frame);
        if (disk_.is_waiting() && !disk_.may_try_again()) disk_.report();
    }

    void attach_evidence(SceneEvent& event, Frame* /*frame*/) override {
        constexpr double longest_clip = 300;
        if (!settings_.wants(event)) return;
        follow_hiding(event.time);
        if (clip_ &&
            (event.time - settings_.before > clip_->end || event.time > clip_->first_event + longest_clip))
            close();
        if (!clip_ && (!disk_.is_waiting() || disk_.may_try_again()))
            disk_.attempt([&] { clip_.emplace(Clip{files_.create(event), event.time}); });
        if (!clip_) return;
        if (clip_->name.empty()) clip_->name = clip_->file.name();
        clip_->end = std::max(clip_->end, event.time + settings_.after);
        if (!disk_.attempt([&] { catch_up(); })) return abandon();
        event.clip = clip_->name;
        if (clip_->muxer)
            event.clip_time = std::max(std::round(10 * (event.time - first_time_ - clip_->origin)) / 10, 0.0);
    }

    /// The camera is away, and the clip must not wait for it.
    void idle() override {
        if (!clip_ || !interleaver_ || now_ + ++silent_seconds_ < clip_->end + 1) return;
        pass_on(true);
        close();
    }

private:
    /// Times are the input's.
    struct Clip {
        RecordFile file;  ///< Until the muxer takes it.
        double first_event, end = first_event;
        std::string name;
        std::unique_ptr<Muxer> muxer;
        double origin = 0;  ///< In the packets' time.
        int64_t next_packet = 0;
    };

    void begin(const SourceFrame& /*first*/) override {
        interleaver_.emplace(muxer_.stream_count(), context_.input.live ? 0.7 : 5);
    }

    void take(AVPacket& packet, const AVStream& stream, AVRational time_base) override {
        interleaver_->push(packet, stream.index, time_base);
        pass_on(false);
    }

    void end_format() override {
        pass_on(true);
        if (clip_ && clip_->muxer) close();
        ring_.clear();
    }

    void end(const std::stop_token& /*abort_token*/) override {
        pass_on(true);
        close();
        if (completing_.valid()) completing_.get();
    }

    /// No clip reaches across the moment at which the chain begins or ceases to hide.
    void follow_hiding(double time) {
        const bool is_hiding = context_.gate.is_hiding();
        if (std::exchange(is_hiding_, is_hiding) == is_hiding) return;
        close();
        ring_.clear();
        usable_from_ = time;
    }

    double time_of(const AVPacket& packet) const { return first_time_ + Interleaver::time_of(packet); }

    void pass_on(bool has_ended) {
        while (AvPacket packet = interleaver_->pop(has_ended)) {
            now_ = time_of(*packet);
            if (first_time_ + seconds_of(packet->pts, packet->time_base) < usable_from_ - 0.001) continue;
            ring_.push(std::move(packet));
            if (clip_ && !disk_.attempt([&] { catch_up(); })) abandon();
            if (clip_ && now_ > clip_->end + settings_.before) close();
            ring_.drop_before(now_ - first_time_ - settings_.before);
        }
    }

    void catch_up() {
        Clip& clip = *clip_;
        if (!clip.muxer) ring_.drop_before(clip.first_event - first_time_ - settings_.before);
        if (ring_.begin() == ring_.end()) return;
        if (!clip.muxer) start_muxing(clip);
        for (clip.next_packet = std::max(clip.next_packet, ring_.begin()); clip.next_packet < ring_.end();
             ++clip.next_packet) {
            const AVPacket& held = ring_.at(clip.next_packet);
            if (time_of(held) > clip.end && Interleaver::time_of(held) > clip.origin) return;
            const AvPacket packet = copy_of(held);
            Interleaver::shift(*packet, clip.origin);
            clip.muxer->write(*packet, clip.muxer->stream(held.stream_index), held.time_base);
        }
    }

    void start_muxing(Clip& clip) {
        clip.origin = Interleaver::time_of(ring_.at(ring_.begin()));
        clip.muxer = std::make_unique<Muxer>(clip.name, container_.muxer);
        clip.muxer->add_streams_of(muxer_.format());
        AvOptions options;
        set_prompt_muxing(options);
        clip.muxer->begin(std::move(clip.file), options);
    }

    /// What a full disk has taken of it still plays.
    void abandon() {
        const std::string name = clip_->name;
        clip_.reset();
        files_.complete(name);
    }

    void close() {
        if (!clip_) return;
        const bool is_written = disk_.attempt([&] {
            catch_up();
            if (clip_->muxer) clip_->muxer->finish();
        });
        if (!is_written || !clip_->muxer || !container_.is_mp4()) return abandon();
        if (completing_.valid()) completing_.get();
        completing_ = std::async(std::launch::async, [this, name = clip_->name, last_frame = last_duration_] {
            defragment(name, container_.muxer, last_frame, {}, context_.log, context_.abort_token);
            files_.complete(name);
        });
        clip_.reset();
    }

    EvidenceSettings settings_;
    EvidenceFiles files_;
    DiskWait disk_{context_};
    std::optional<Interleaver> interleaver_;
    PacketRing ring_;
    std::optional<Clip> clip_;
    double now_ = 0, usable_from_ = -std::numeric_limits<double>::infinity();
    int silent_seconds_ = 0;
    bool is_hiding_ = false;
    std::future<void> completing_;
};

template const SinkType& sink_type_of<ClipWriter>();

}  // namespace framelane
