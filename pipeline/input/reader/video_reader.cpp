#include "pipeline/input/reader/video_reader.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <utility>

#include "kernels/error.hpp"
#include "kernels/trace.hpp"
#include "pipeline/input/decode/decoding_notes.hpp"
#include "pipeline/input/decode/parallel_decoder.hpp"
#include "pipeline/input/demux/even_rate.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/reader/outage.hpp"
#include "pipeline/input/reader/schedule.hpp"
#include "pipeline/input/timeline.hpp"
#include "pipeline/input/tracks/track_reader.hpp"

namespace framelane {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Many containers round times to milliseconds, and so do people.
constexpr double time_tolerance = 0.0006;

}  // namespace

class VideoReader::State {
public:
    State(const InputSettings& input, Backend& backend, Log log, std::stop_token stop)
        : input_(input), log_(std::move(log)), stop_(std::move(stop)), backend_(backend), importer_(backend) {
        if (input.decoder != DecoderChoice::software) gpu_ = backend.cuda_handles();
        if (input.decoder == DecoderChoice::nvdec && !gpu_)
            throw Error("--decoder nvdec needs the CUDA backend");
        info.name = display_name(input.name);
        connect(log_);
        info.live = demuxer_->is_live();
        info.bursty = demuxer_->is_bursty();
        info.repeatable = demuxer_->kind() == InputKind::file || demuxer_->kind() == InputKind::sequence;
        seeks_ = input.will_seek && info.is_seekable();
        info.frame_rate = av_q2d(demuxer_->frame_rate());
        info.duration = demuxer_->duration();
        info.even_rate = input.checks_rate && info.repeatable && scan_rate();
        notes_.review_stream(demuxer_->video());
        if (input.carry == Carry::nothing) return;
        info.bypass = tracks_.emplace(demuxer_->streams(), demuxer_->has_splices(), input.start).bypass();
    }

    SourcePointer next(const std::stop_token& pause) {
        if (std::exchange(must_move_, false)) move_toward_target();
        while (!finished_ && !stop_.stop_requested() && !pause.stop_requested()) {
            if (has_delivered_) keep_pace(time_ + std::min(duration_, 1 / info.frame_rate));
            asked_at_ = Clock::now();
            auto [frame, imported, damaged] = decode();
            if (stop_.stop_requested()) break;
            if (!frame && next_index_ == 0) explain_refusal();
            if (next_index_ == 0 && !has_delivered_)
                notes_.lost_at_start(stream_->lost_at_start(), info.live);
            // A stream that is joined in the middle begins with what cannot be decoded.
            if (damaged && ((next_index_ > 0 && !outage_) || demuxer_->kind() != InputKind::network))
                notes_.damage_near(time_);
            if (!frame) {
                if (!demuxer_->should_reconnect()) return reach_end();
                reconnect();
                continue;
            }
            place(*frame);
            if (const auto key = seeks_ ? stream_->key_of(*frame) : std::nullopt)
                note_seek_point(*key, next_index_);
            Placed placed{std::move(frame), next_index_++, time_, duration_, std::move(imported)};
            if (input_.end && time_ >= *input_.end - time_tolerance) return reach_limit(*input_.end);
            const bool may_skip = std::exchange(just_landed_, false) && !info.live;
            const bool has_begun = time_ >= input_.start - time_tolerance;
            if (has_begun && has_reached_target(placed)) return deliver(std::move(placed));
            if (may_skip) skip_ahead(placed);
            if (has_begun) passed_ = std::move(placed);
        }
        return nullptr;
    }

    void seek(SeekTarget target) {
        target_ = target;
        must_move_ = true;
        if (input_.end) target_.time = std::min(target.time, *input_.end - 2 * time_tolerance);
    }

    int decoders() const { return parallel_ ? parallel_->decoders_used() : 1; }
    bool met_damage() const { return notes_.met_damage(); }

    InputInfo info;

private:
    struct Placed {
        AvFrame frame;
        int64_t index = 0;
        double time = 0, duration = 0;
        std::shared_ptr<SourceFrame> imported;
    };

    bool scan_rate() const {
        if (demuxer_->kind() == InputKind::sequence) return true;
        InputSettings video_alone = input_;
        video_alone.carry = Carry::nothing;
        video_alone.on_packet = nullptr;
        Endpoint endpoint(video_alone, Log{});
        Demuxer second(endpoint, stop_, Log{});
        return has_even_rate(second, input_);
    }

    /// A whole file that gives no frame must not be called damaged.
    void explain_refusal() const {
        std::string reason = demuxer_->kind() == InputKind::file ? unsupported_picture(input_.name) : "";
        if (reason.empty()) reason = stream_->refusal();
        if (!reason.empty()) throw Error(info.name + ": " + reason);
    }

    DecodedFrame decode() {
        const TraceRange range("decode");
        DecodedFrame decoded = parallel_ ? parallel_->next() : DecodedFrame{stream_->next()};
        if (!parallel_) decoded.damaged = stream_->take_damage();
        // While others read the packets, damage travels on them, and no packet follows a cut-off end.
        if (parallel_ && !decoded.frame) decoded.damaged |= demuxer_->take_damage();
        return decoded;
    }

    /// Sound would be read too far ahead of its frames, and the peak of PQ video is carried from frame to
    /// frame.
    void spread_over_decoders(const SourceFrame& first) {
        const AVCodecParameters& codec = *demuxer_->video().codecpar;
        const bool carries_tracks = !demuxer_->streams().tracks.empty();
        if (!input_.precomputation.make || demuxer_->kind() != InputKind::file || info.live ||
            carries_tracks || !stream_->has_packet_per_frame() || codec.color_trc == AVCOL_TRC_SMPTE2084)
            return;
        std::optional<int64_t> frames_left = input_.frames;
        if (const double end = std::min(input_.end.value_or(1e9), info.duration.value_or(1e9)); end < 1e9)
            frames_left = std::min<int64_t>(std::llround((end - time_) * info.frame_rate),
                                            frames_left.value_or(INT64_MAX));
        if (const auto plan = ParallelDecoder::plan(input_, first, backend_, frames_left))
            parallel_ = std::make_unique<ParallelDecoder>(*plan, *demuxer_, *stream_, backend_,
                                                          first.decoded_on_gpu, input_.precomputation);
    }

    bool has_reached_target(const Placed& placed) const {
        const bool is_on_screen_then =
            placed.time >= target_.time || placed.time + placed.duration > target_.time + time_tolerance;
        return (is_on_screen_then && placed.index >= target_.index) || placed.index == last_index_;
    }

    void note_seek_point(const KeyPacket& key, int64_t index) {
        const double offset = timeline_.offset().value_or(0);
        seek_points_.add({key, index,
                          static_cast<double>(key.pts) * av_q2d(demuxer_->video().time_base) + offset,
                          offset});
    }

    void move_toward_target() {
        const SeekPoint* seek_point = seek_points_.last_before(target_);
        const bool is_ahead = !finished_ && next_index_ > 0 &&
                              (target_.index >= next_index_ || target_.time > time_ + duration_);
        const bool skipping_pays = stream_->has_packet_per_frame() && target_.time > time_ + 2;
        if (is_ahead && !skipping_pays && (seek_point == nullptr || seek_point->index <= next_index_)) return;

        finished_ = false;
        just_landed_ = true;
        passed_ = {};
        if (seek_point != nullptr && stream_->land_on(seek_point->packet)) {
            next_index_ = seek_point->index;
            timeline_.resume(seek_point->clock_offset);
        } else {
            connect(Log{});
            next_index_ = 0;
            timeline_ = {};
        }
    }

    void connect(const Log& log) {
        stream_.reset();
        demuxer_.reset();
        demuxer_ = std::make_unique<Demuxer>(endpoint_, stop_, log);
        naming_input([&] {
            stream_ = std::make_unique<StreamDecoder>(*demuxer_, gpu_, [this](AvPacket packet) {
                tracks_.value().add(std::move(packet), demuxer_->streams());
            });
        });
    }

    template <class Work>
    void naming_input(Work work) const {
        try {
            work();
        } catch (const Error& error) {
            throw Error(info.name + ": " + error.what());
        }
    }

    void sleep_until(Clock::time_point time) const {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_until(lock, stop_, time, [] { return false; });
    }

    /// A file that stands in for a camera comes at a camera's pace, and is not decoded ahead.
    void keep_pace(double time) {
        if (info.live && (info.repeatable || (info.bursty && input_.is_watched)))
            sleep_until(schedule_.due(time));
    }

    void reconnect() {
        const std::string reason = demuxer_->failure().empty() ? "the stream ended" : demuxer_->failure();
        if (next_index_ == 0) throw Error(info.name + ": " + reason);
        // A playlist that has stopped growing may simply be complete, which only a new look at it tells.
        const bool may_be_complete = info.bursty && !outage_ && demuxer_->failure().empty();
        if (!outage_) outage_.emplace(info.name, log_);
        if (!may_be_complete) outage_->report(reason);
        while (!stop_.stop_requested()) {
            sleep_until(Clock::now() + outage_->next_pause());
            try {
                return connect(Log{});  // Whatever there is to say was said at the first connection.
            } catch (const Interrupted&) {
                return;
            } catch (const Error& error) {
                outage_->report(error.what());
            }
        }
    }

    void place(const AVFrame& frame) {
        const double tick = av_q2d(demuxer_->video().time_base);
        std::optional<double> stamp;
        if (frame.best_effort_timestamp != AV_NOPTS_VALUE)
            stamp = static_cast<double>(frame.best_effort_timestamp) * tick;
        const Clock::time_point now = Clock::now();
        if (outage_) {
            const double gap = Seconds(now - last_arrival_).count();
            outage_->report_end(gap);
            outage_.reset();
            // A playlist's clock goes on through an outage, and the frames before it came early.
            constexpr double longest_lead = 60;
            if (!info.bursty || !timeline_.carry_on(stamp, gap + longest_lead)) timeline_.restart(gap);
        }
        last_arrival_ = now;
        duration_ =
            duration_of(frame) > 0 ? static_cast<double>(duration_of(frame)) * tick : 1 / info.frame_rate;
        time_ = timeline_.place(stamp, duration_, demuxer_->has_splices());
        if (tracks_) tracks_->note_frame(time_, timeline_.offset());
    }

    void skip_ahead(const Placed& from) {
        const int64_t origin = from.frame->pts;
        // Where `--frames` ends is not known as a time, and must not be jumped over.
        const double seconds = std::max(input_.start, input_.frames ? 0 : target_.time) - from.time;
        if (origin == AV_NOPTS_VALUE || seconds <= 0) return;
        const auto ticks =
            static_cast<int64_t>(std::min(seconds / av_q2d(demuxer_->video().time_base), 1e18));
        const int64_t skipped = stream_->skip_toward(origin, av_sat_add64(origin, ticks),
                                                     [&](const KeyPacket& key, int64_t after) {
                                                         if (seeks_) note_seek_point(key, from.index + after);
                                                     });
        next_index_ += skipped;
        if (skipped > 0) timeline_.allow_gap();
    }

    SourcePointer deliver(Placed placed) {
        AvFrame& frame = placed.frame;
        passed_ = {};
        notes_.review_frame(*frame);
        last_delivered_ = placed.time;
        if (gpu_ && frame->format != AV_PIX_FMT_CUDA)
            notes_.software_frame(*frame, demuxer_->video().codecpar->codec_id);
        std::shared_ptr<SourceFrame> source = std::move(placed.imported);
        if (!source)
            naming_input([&] {
                source = std::make_shared<SourceFrame>(
                    importer_.import(std::move(frame), Presentation::of(demuxer_->video())));
            });
        source->index = placed.index;
        source->time = placed.time;
        source->duration = placed.duration;

        if (!std::exchange(has_delivered_, true)) {
            if (input_.frames) last_index_ = placed.index + *input_.frames - 1;
            spread_over_decoders(*source);
        }
        if (info.bursty) schedule_.forgive_wait(time_, asked_at_);
        keep_pace(time_);
        source->decoded_at = Clock::now();
        if (placed.index == last_index_) reach_limit(time_ + duration_);
        return source;
    }

    SourcePointer reach_limit(double end) {
        finished_ = true;
        if (passed_.frame) return deliver(std::move(passed_));
        if (!has_delivered_) throw Error(info.name + ": no frame lies between the start and the end");
        // Files keep sound up to a few seconds behind its video.
        int packets_left = static_cast<int>(5 * info.frame_rate);
        if (tracks_ && !info.live && !parallel_)
            stream_->read_tracks_until([&] { return tracks_->has_reached(end) || --packets_left < 0; });
        finish_tracks(end);
        return nullptr;
    }

    SourcePointer reach_end() {
        finished_ = true;
        if (passed_.frame) return deliver(std::move(passed_));
        finish_tracks(input_.end.value_or(std::numeric_limits<double>::infinity()));
        if (!demuxer_->failure().empty())
            throw Error(fmt::format("{}: reading broke off after {} frames: {}", info.name, next_index_,
                                    demuxer_->failure()));
        if (next_index_ == 0) throw Error(info.name + ": no frame could be decoded");
        if (!has_delivered_)
            throw Error(
                fmt::format("{}: the start at {} s is after the last frame", info.name, input_.start));
        return nullptr;
    }

    void finish_tracks(double end) {
        if (!tracks_ || !has_delivered_) return;
        for (const std::string& name : tracks_->finish(last_delivered_, end))
            log_.warn(fmt::format("{}: by its timestamps, {} belongs to none of the frames, and is left out",
                                  info.name, name));
    }

    InputSettings input_;
    Log log_;
    DecodingNotes notes_{input_, log_};
    Endpoint endpoint_{input_, log_};
    std::stop_token stop_;
    std::optional<CudaHandles> gpu_;
    Backend& backend_;
    FrameImporter importer_;
    std::unique_ptr<Demuxer> demuxer_;
    std::unique_ptr<StreamDecoder> stream_;
    std::unique_ptr<ParallelDecoder> parallel_;

    Timeline timeline_;
    int64_t next_index_ = 0;
    std::optional<int64_t> last_index_;
    double time_ = 0, duration_ = 0;  // Of the last frame.
    Clock::time_point last_arrival_, asked_at_;
    Schedule schedule_;
    std::optional<TrackReader> tracks_;
    double last_delivered_ = 0;

    bool seeks_ = false, must_move_ = false, just_landed_ = true;
    SeekPoints seek_points_;
    SeekTarget target_;
    Placed passed_;  // The last frame on the way to the target, in case no other comes.

    std::optional<Outage> outage_;
    bool has_delivered_ = false, finished_ = false;
};

VideoReader::VideoReader(const InputSettings& input, Backend& backend, Log log, std::stop_token stop)
    : state_(std::make_unique<State>(input, backend, std::move(log), std::move(stop))) {}

VideoReader::~VideoReader() = default;

const InputInfo& VideoReader::info() const {
    return state_->info;
}

SourcePointer VideoReader::next(const std::stop_token& pause) {
    return state_->next(pause);
}

int VideoReader::decoders() const {
    return state_->decoders();
}

bool VideoReader::met_damage() const {
    return state_->met_damage();
}

void VideoReader::seek(SeekTarget target) {
    state_->seek(target);
}

}  // namespace framelane
