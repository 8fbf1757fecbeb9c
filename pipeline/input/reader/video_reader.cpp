#include "pipeline/input/reader/video_reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "kernels/trace.hpp"
#include "pipeline/base/pause.hpp"
#include "pipeline/base/schedule.hpp"
#include "pipeline/input/decode/decoding_notes.hpp"
#include "pipeline/input/decode/parallel_decoder.hpp"
#include "pipeline/input/demux/frame_spacing.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/passthrough/stream_copy_reader.hpp"
#include "pipeline/input/passthrough/video_packets.hpp"
#include "pipeline/input/reader/folder_reader.hpp"
#include "pipeline/input/reader/retimer.hpp"
#include "pipeline/input/reader/seeker.hpp"
#include "pipeline/input/reader/wall_clock.hpp"

namespace framelane {
namespace {

std::optional<CudaHandles> gpu_to_decode_on(const InputSettings& input, const Backend& backend) {
    const auto gpu = input.decoder == DecoderChoice::software ? std::nullopt : backend.cuda_handles();
    if (input.decoder == DecoderChoice::nvdec && !gpu) throw Error("--decoder nvdec needs the CUDA backend");
    return gpu;
}

/// Reads a file's packets a second time.
FrameSpacing scan_spacing(InputSettings input, const std::stop_token& stop) {
    input.reads_side_streams = false;
    input.on_packet = nullptr;
    Endpoint endpoint(input, Log{});
    Demuxer demuxer(endpoint, stop, Log{});
    return measure_spacing(demuxer, input);
}

InputInfo info_of(const InputSettings& input, const Demuxer& demuxer, const std::stop_token& stop) {
    const bool is_sequence = demuxer.kind() == InputKind::sequence;
    const bool is_file = demuxer.kind() == InputKind::file;
    const bool is_turned = Presentation::of(demuxer.video()).orientation_of(*make_frame()) != Orientation{};
    FrameSpacing spacing;
    if (is_sequence) spacing = {true, 1 / av_q2d(demuxer.frame_rate())};
    if (is_file && input.checks_rate) spacing = scan_spacing(input, stop);
    return {.name = display_name(input.name),
            .live = demuxer.is_live(),
            .bursty = demuxer.is_bursty(),
            .repeatable = is_file || is_sequence,
            .frame_rate = av_q2d(demuxer.frame_rate()),
            .duration = demuxer.duration(),
            .stated_length = demuxer.stated_length(),
            .even_rate = spacing.is_even,
            .longest_step = spacing.longest_step,
            .codec = is_turned ? "" : avcodec_get_name(demuxer.video().codecpar->codec_id)};
}

}  // namespace

/// Decodes frame after frame, and delivers those that are wanted. `Connection` reconnects, `FrameClock`
/// numbers and times the frames, `Seeker` jumps, and a `Retimer` may make other frames of them.
class VideoReader::Loop final : public FrameReader {
public:
    Loop(InputSettings input, Backend& backend, Log log, std::stop_token stop)
        : input_(std::move(input)),
          log_(std::move(log)),
          stop_(std::move(stop)),
          backend_(backend),
          gpu_(gpu_to_decode_on(input_, backend)),
          importer_(backend),
          connection_(input_, gpu_, std::bind_front(&Loop::pass_by, this), log_, stop_),
          info_(info_of(input_, demuxer(), stop_)),
          clock_(info_.frame_rate, info_.bursty),
          wall_clock_(input_, info_, demuxer().creation_time()),
          seeker_(input_, connection_, clock_, input_.will_seek && info_.is_seekable()) {
        notes_.diagnose_stream(demuxer().video());
        if (input_.reads_video_packets) info_.video_packets = std::make_shared<VideoPackets>();
        if (input_.reads_side_streams)
            info_.passthrough =
                side_streams_.emplace(demuxer().streams(), demuxer().has_splices(), input_.start)
                    .passthrough();
        if (decoder().begins_with_fields()) clock_ = FrameClock(info_.frame_rate /= 2, info_.bursty);
        set_up_retimer();
    }

    SourcePointer next(const std::stop_token& pause) override {
        if (seeker_.jump_if_due(finished_ || has_decoded_all_)) {
            finished_ = has_decoded_all_ = false;
            passed_ = {};
        }
        while (!finished_ && !stop_.stop_requested() && !pause.stop_requested()) {
            std::optional<Placed> placed = retimed();
            if (!placed && has_decoded_all_) return reach_end();
            if (!placed) placed = next_coded();
            if (!placed) continue;
            const FramePosition position = placed->position;
            if (input_.end && position.time >= *input_.end - time_tolerance) return reach_limit(*input_.end);
            const bool has_begun = position.time >= input_.start - time_tolerance;
            if (has_begun && (has_reached(target_, position) || position.index == last_index_))
                return deliver(std::move(*placed));
            if (!info_.live && placed->frame) seeker_.skip_ahead(*placed->frame, position);
            if (has_begun) passed_ = std::move(placed);
        }
        return nullptr;
    }

    void seek(SeekTarget target) override {
        target_ = seeker_.within_input(target);
        first_coded_ = retimer_ ? retimer_->rewind_for(target_) : target_;
        seeker_.aim_at(first_coded_);
    }
    const InputInfo& info() const override { return info_; }
    int decoders() const override { return parallel_ ? parallel_->decoders_used() : 1; }
    bool met_damage() const override { return notes_.met_damage(); }

private:
    struct Placed : DecodedFrame {
        FramePosition position;
    };

    Demuxer& demuxer() const { return connection_.demuxer(); }
    StreamDecoder& decoder() const { return connection_.decoder(); }

    void set_up_retimer() {
        const FieldRate rate = input_.field_rate();
        if (rate == FieldRate::frame) return;
        if (input_.reads_video_packets)
            throw UsageError(
                "--codec copy keeps the input's frames, and so does not go with deinterlace's rate");
        if (rate == FieldRate::film && std::abs(info_.frame_rate - 30) > 1)
            return log_.note(fmt::format("{}: at {:.4g} fps it has no 3:2 pulldown, so it keeps its rate",
                                         info_.name, info_.frame_rate));
        retimer_ = rate == FieldRate::field
                       ? make_field_retimer()
                       : make_film_retimer(backend_, info_.frame_rate, input_.deinterlacing->order,
                                           input_.will_seek);
        info_.frame_rate *= retimer_->factor();
        info_.even_rate &= retimer_->allows_skipping();
        if (!retimer_->allows_skipping()) info_.longest_step *= 3;
    }

    std::optional<Placed> retimed() {
        std::shared_ptr<SourceFrame> source = retimer_ ? retimer_->take() : nullptr;
        if (!source) return std::nullopt;
        Placed placed{{}, {source->index, source->time, source->duration, clock_.last().paused}};
        placed.imported = std::move(source);
        return placed;
    }

    /// It is empty at the end, after an outage or a stop, and if the retimer has taken the frame.
    std::optional<Placed> next_coded() {
        if (has_delivered_ && !retimer_)
            keep_pace(clock_.last().time + std::min(clock_.last().duration, 1 / info_.frame_rate));
        asked_at_ = Schedule::Clock::now();
        DecodedFrame decoded = decode();
        if (stop_.stop_requested()) return std::nullopt;
        report_faults(decoded);
        if (!decoded.frame) {
            reconnect_or_end();
            return std::nullopt;
        }
        Placed placed = place(std::move(decoded));
        if (!retimer_) return placed;
        const FramePosition position = placed.position;
        const bool is_early =
            position.time + position.duration < input_.start || !has_reached(first_coded_, position);
        if (is_early && !info_.live && retimer_->allows_skipping())
            seeker_.skip_ahead(*placed.frame, position);
        if (retimer_->allows_skipping() || position.index >= first_coded_.index)
            retimer_->add(*to_source_frame(std::move(placed)));
        return std::nullopt;
    }

    void reconnect_or_end() {
        if (!demuxer().should_reconnect()) {
            has_decoded_all_ = true;
            if (retimer_) retimer_->finish();
            return;
        }
        if (clock_.next_index() == 0) throw Error(info_.name + ": " + connection_.reason_for_end());
        if (info_.video_packets) info_.video_packets->restart();
        connection_.reconnect();
    }

    void pass_by(AvPacket packet) {
        if (packet->stream_index == demuxer().video().index)
            return info_.video_packets->add(std::move(packet));
        side_streams_.value().add(std::move(packet), demuxer().streams());
    }

    DecodedFrame decode() {
        const TraceRange range("decode");
        DecodedFrame decoded = parallel_ ? parallel_->next() : DecodedFrame{decoder().next()};
        if (!parallel_) decoded.damaged = decoder().take_damage();
        // After the last frame, all that still waits is due.
        while (decoder().release_side_packets() && !decoded.frame) {
        }
        // While others read the packets, damage travels on them, and no packet follows a cut-off end.
        if (parallel_ && !decoded.frame) decoded.damaged |= demuxer().take_damage();
        return decoded;
    }

    void report_faults(const DecodedFrame& decoded) {
        const bool is_first = clock_.next_index() == 0;
        if (is_first && !decoded.frame) explain_refusal();
        if (is_first && !has_delivered_) notes_.lost_at_start(decoder().lost_at_start(), info_.live);
        // A stream that is joined in the middle begins with what cannot be decoded.
        const bool has_just_joined =
            demuxer().kind() == InputKind::network && (is_first || connection_.is_in_outage());
        if (decoded.damaged && !has_just_joined) notes_.damage_near(clock_.last().time);
    }

    /// A whole file that gives no frame must not be called damaged.
    void explain_refusal() const {
        std::string reason = demuxer().kind() == InputKind::file ? unsupported_picture(input_.name) : "";
        if (reason.empty()) reason = decoder().refusal();
        if (!reason.empty()) throw Error(info_.name + ": " + reason);
    }

    Placed place(DecodedFrame decoded) {
        const FramePosition position = clock_.place(*decoded.frame, demuxer(), connection_.note_frame());
        if (side_streams_) side_streams_->note_frame(position.time, clock_.offset());
        if (info_.video_packets)
            info_.video_packets->note_frame(*decoded.frame, demuxer().video(), position.index, position.time,
                                            position.duration);
        seeker_.note(*decoded.frame, position);
        if (!first_size_) {
            first_size_ = Presentation::of(demuxer().video()).size_of(*decoded.frame);
            is_rate_guessed_ = !demuxer().has_times() && !decoder().knows_rate();
            const std::optional<double> start = demuxer().start_time();
            if (const auto offset = clock_.offset(); offset && start)
                lead_ = std::max(-*offset - *start, 0.0);
        }
        return {std::move(decoded), position};
    }

    /// A file that stands in for a camera comes at a camera's pace, and is not decoded ahead.
    void keep_pace(double time) {
        if (info_.live && (info_.repeatable || (info_.bursty && input_.paces_bursts)))
            pause_until(schedule_.due(time), stop_);
    }

    SourcePointer deliver(Placed placed) {
        passed_ = {};
        const FramePosition position = placed.position;
        const std::shared_ptr<SourceFrame> source =
            placed.frame ? to_source_frame(std::move(placed)) : placed.imported;
        last_delivered_ = position.time;
        if (is_rate_guessed_ && !has_delivered_)
            log_.note(fmt::format(
                "{}: it states no frame rate, so {:g} fps is a guess; --input-rate gives the true one",
                info_.name, info_.frame_rate));
        if (!std::exchange(has_delivered_, true) && input_.frames)
            last_index_ = position.index + *input_.frames - 1;
        // Starting and ending many hardware decoders takes a second, and a caller may want only a first look.
        constexpr int frames_of_a_look = 24;
        if (delivered_++ == (source->decoded_on_gpu && input_.decoders == 0 ? frames_of_a_look : 0))
            spread_over_decoders(*source);
        if (info_.bursty) schedule_.forgive_wait(position.time, asked_at_);
        keep_pace(position.time);
        source->decoded_at = Schedule::Clock::now();
        source->clock = wall_clock_.time_of(position.time + position.paused);
        source->is_live = info_.live;
        if (position.index == last_index_) reach_limit(position.time + position.duration);
        return source;
    }

    std::shared_ptr<SourceFrame> to_source_frame(Placed placed) {
        notes_.diagnose_frame(*placed.frame);
        if (gpu_ && placed.frame->format != AV_PIX_FMT_CUDA)
            notes_.software_frame(*placed.frame, demuxer().video().codecpar->codec_id);
        std::shared_ptr<SourceFrame> source = std::move(placed.imported);
        try {
            if (!source)
                source = std::make_shared<SourceFrame>(
                    importer_.import(std::move(placed.frame), Presentation::of(demuxer().video())));
        } catch (const Error& error) {
            throw Error(info_.name + ": " + error.what());
        }
        source->index = placed.position.index;
        source->time = placed.position.time;
        source->duration = placed.position.duration;
        source->lead = lead_;
        source->rate = input_.field_rate();
        source->is_rate_guessed = is_rate_guessed_;
        source->first_size = first_size_;
        source->file = demuxer().still_name(source->index);
        return source;
    }

    /// One decoder stays for PQ video, whose peak brightness is carried from frame to frame, for packets that
    /// are copied, and for a retimer.
    void spread_over_decoders(const SourceFrame& first) {
        const bool is_pq = demuxer().video().codecpar->color_trc == AVCOL_TRC_SMPTE2084;
        if (parallel_ || retimer_ || !input_.precomputation.make || !info_.is_seekable() || is_pq ||
            info_.video_packets || !decoder().has_packet_per_frame())
            return;
        std::optional<int64_t> frames_left;
        if (last_index_) frames_left = *last_index_ - first.index + 1;
        if (const double end = std::min(input_.end.value_or(1e9), info_.duration.value_or(1e9)); end < 1e9)
            frames_left = std::min<int64_t>(std::llround((end - first.time) * info_.frame_rate),
                                            frames_left.value_or(INT64_MAX));
        if (const auto config = ParallelDecoder::config_for(
                input_, first, demuxer().video().codecpar->codec_id, backend_, frames_left))
            parallel_ = std::make_unique<ParallelDecoder>(*config, demuxer(), decoder(), backend_,
                                                          first.decoded_on_gpu, input_.precomputation);
    }

    SourcePointer reach_limit(double end) {
        finished_ = true;
        if (passed_) return deliver(std::move(*passed_));
        if (!has_delivered_) throw Error(info_.name + ": no frame lies between the start and the end");
        // Files keep sound up to a few seconds behind its video.
        int packets_left = static_cast<int>(5 * info_.frame_rate);
        if (side_streams_ && !info_.live)
            decoder().read_side_streams_until(
                [&] { return side_streams_->has_reached(end) || --packets_left < 0; });
        finish_side_streams(end);
        return nullptr;
    }

    SourcePointer reach_end() {
        finished_ = true;
        if (passed_) return deliver(std::move(*passed_));
        finish_side_streams(input_.end.value_or(std::numeric_limits<double>::infinity()));
        if (!demuxer().failure().empty())
            throw Error(fmt::format("{}: reading broke off after {} frames: {}", info_.name,
                                    clock_.next_index(), demuxer().failure()));
        if (clock_.next_index() == 0) throw Error(info_.name + ": no frame could be decoded");
        if (!has_delivered_)
            throw Error(
                fmt::format("{}: the start at {} s is after the last frame", info_.name, input_.start));
        return nullptr;
    }

    void finish_side_streams(double end) {
        if (!side_streams_ || !has_delivered_) return;
        for (const std::string& name : side_streams_->finish(last_delivered_, end))
            log_.warn(fmt::format("{}: by its timestamps, {} belongs to none of the frames, and is left out",
                                  info_.name, name));
    }

    InputSettings input_;
    Log log_;
    std::stop_token stop_;
    Backend& backend_;
    std::optional<CudaHandles> gpu_;
    DecodingNotes notes_{input_, log_};
    FrameImporter importer_;
    std::optional<StreamCopyReader> side_streams_;
    Connection connection_;
    InputInfo info_;
    FrameClock clock_;
    WallClock wall_clock_;
    Seeker seeker_;
    std::unique_ptr<ParallelDecoder> parallel_;
    std::unique_ptr<Retimer> retimer_;
    SeekTarget target_, first_coded_;  // They differ only with a retimer.
    Schedule schedule_;
    Schedule::Clock::time_point asked_at_;

    std::optional<int64_t> last_index_;  // Of the last frame that `--frames` allows.
    int64_t delivered_ = 0;
    double last_delivered_ = 0, lead_ = 0;
    std::optional<Size> first_size_;
    std::optional<Placed> passed_;  // The last frame on the way to the target, in case no other comes.
    bool has_delivered_ = false, finished_ = false, has_decoded_all_ = false, is_rate_guessed_ = false;
};

VideoReader::VideoReader(const InputSettings& input, Backend& backend, Log log, std::stop_token stop) {
    if (is_picture_folder(input))
        reader_ = std::make_unique<FolderReader>(input, backend, std::move(log), std::move(stop));
    else
        reader_ = std::make_unique<Loop>(input, backend, std::move(log), std::move(stop));
}

VideoReader::~VideoReader() = default;

const InputInfo& VideoReader::info() const {
    return reader_->info();
}

SourcePointer VideoReader::next(const std::stop_token& pause) {
    return reader_->next(pause);
}

int VideoReader::decoders() const {
    return reader_->decoders();
}

bool VideoReader::met_damage() const {
    return reader_->met_damage();
}

void VideoReader::seek(SeekTarget target) {
    reader_->seek(target);
}

}  // namespace framelane
