#include "pipeline/run/headless/frame_loop.hpp"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "kernels/algorithms.hpp"
#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/engine/precompute.hpp"
#include "pipeline/engine/stage_times.hpp"
#include "pipeline/input/input_members.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "pipeline/libav/digest.hpp"
#include "pipeline/output/evidence/retention.hpp"
#include "pipeline/output/provenance.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/output/video/video_track.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/headless/absence.hpp"
#include "pipeline/run/headless/edited_run.hpp"
#include "pipeline/run/headless/liveness.hpp"
#include "pipeline/run/headless/overload.hpp"
#include "pipeline/run/headless/run_totals.hpp"
#include "pipeline/run/headless/tamper_watch.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

InputSettings input_for(const RunSettings& settings, const RunContext& context, const Engine& engine,
                        Liveness& liveness) {
    InputSettings input = settings.input_for_chain();
    input.on_offline = [&liveness] { liveness.note_outage(); };
    input.inputs_on_device = context.runs_on_device;
    input.works_off_hiccups = !settings.name.empty();
    input.prefers_embedded_video = true;
    input.reads_side_streams = static_cast<bool>(context.on_frame);
    for (const SinkSettings& sink : settings.output.sinks)
        if (const auto& configure_input = sink_type_for(sink).configure_input) configure_input(sink, input);
    const Wanted wanted = settings.output.has(Content::report)                 ? Wanted::source
                          : settings.output.has_pictures() || context.on_frame ? Wanted::picture
                                                                               : Wanted::results;
    // A new chain needs frames that no stage has seen.
    if (!context.chain_may_change()) input.precomputation = precomputation_for(engine, wanted);
    return input;
}

/// Leaves out the options, which depend on the output. It is taken at the start, as the files may change
/// later.
Provenance provenance_for(const RunSettings& settings, SequenceIndex& sequences) {
    if (settings.output.paths().empty()) return {};
    return {input_digest(settings.input, sequences), chain_digest(settings.chain, settings.edits)};
}

class FrameLoop {
public:
    FrameLoop(const RunSettings& settings, const RunContext& context, Backend& backend, Mailbox& mailbox,
              const WarningRecord& warnings)
        : settings_(settings),
          context_(context),
          backend_(backend),
          mailbox_(mailbox),
          name_(settings.name.empty() ? display_name(settings.input.name) : settings.name),
          warnings_(warnings),
          log_(context.log),
          stop_(context.stop),
          files_(claim_outputs(settings, context, log_)),
          quota_(context.enforces_quota ? Quota::of(settings.output) : Quota{}),
          retention_({quota_}, log_),
          provenance_(provenance_for(settings, *context.sequences)),
          review_(review_for(settings, context, backend)),
          runner_(backend, {chain_for_outputs(settings.chain, settings.output), review_},
                  {log_.with_prefix(name_ + ": "),
                   [this](const std::string& misfit) {
                       report_misfit(name_ + ": " + misfit, runner_.chain(), log_);
                   },
                   [this](const std::string& reason) {
                       warn_of_refused_chain(log_, reason);
                       end_trial(reason);
                   }}),
          decoder_(open_input()),
          writer_(settings.output, named_input(), backend, files_, log_, stop_, run_info(), settings.mutes()),
          summary_{.input = name_, .backend = std::string(backend.name()), .device = backend.description()} {}

    results::Summary run() {
        // The first failure is reported, but only after everything that can be saved has been.
        FirstFailure failure;
        if (absence_) absence_->end();
        if (traits().changes_pixels && std::ranges::any_of(settings_.output.sinks, must_copy))
            log_.warn(name_ +
                      ": --codec copy records the picture as it came, without what the chain does to it");
        if (!decoder_.info().live) refuse_earlier_files();
        if (const auto length = decoder_.info().stated_length; length && !decoder_.info().live)
            refuse_mutes_from(*length);
        if (context_.on_open) context_.on_open(decoder_.info());
        report_status();
        std::future<std::string> hash = hash_input();
        failure.attempt([&] { process_frames(); });
        end_trial("");

        failure.attempt([&] { writer_.finish(); });
        failure.attempt([&] { quota_.enforce(log_); });

        const bool reached_end = !failure && has_read_to_the_end();
        if (!failure) failure.attempt([&] { runner_.finish(reached_end); });
        if (reached_end && !decoder_.info().stated_length)
            failure.attempt(
                [&] { refuse_mutes_from(std::max(reached_, decoder_.info().duration.value_or(0)) + lead_); });
        // An interrupt is the only end that a live input has.
        summary_.complete = !failure && (!stop_.stop_requested() || decoder_.info().live);
        summary_.totals = totals_.reports();
        summary_.undelivered = writer_.undelivered();
        summary_.dropped = decoder_.dropped();
        summary_.decoders = decoder_.decoders();
        if (decoder_.info().live && summary_.frames > 0)
            summary_.latency = {latencies_.quantile(0.5), latencies_.quantile(0.99)};
        summary_.seconds = elapsed();
        summary_.median_times = times_.medians();
        for (const StageInstance& instance : runner_.engine().instances())
            if (const auto inference = instance.inference())
                summary_.inference.emplace_back(instance.id(), *inference);
        summary_.chain = runner_.chain();
        summary_.warnings = warnings_.warnings();
        summary_.damaged = decoder_.met_damage();
        if (!hash.valid()) hash = hash_input();  // A redaction may have begun since.
        if (hash.valid()) summary_.input_sha256 = hash.get();
        if (review_) summary_.edits = review_->edits;
        files_.inputs().add_chain(summary_.chain);  // A new chain may have brought further files.
        if (files_.are_kept()) failure.attempt([&] { write_summary(); });
        failure.rethrow();
        if (summary_.complete && files_.are_kept()) {
            // What an earlier run wrote may have come from another chain.
            if (!files_.has_earlier_files()) record_provenances();
            files_.mark_complete();
        }
        return summary_;
    }

private:
    RunInfo run_info() const {
        return {context_.shared_outputs, context_.runs_on_device, !settings_.name.empty()};
    }

    InputInfo named_input() const {
        InputInfo input = decoder_.info();
        input.name = name_;
        return input;
    }

    DecodeThread open_input() {
        while (true) {
            try {
                return {input_for(settings_, context_, runner_.engine(), liveness_), backend_, log_, stop_};
            } catch (const UsageError&) {
                throw;
            } catch (const Error& error) {
                if (stop_.stop_requested() || !is_address(settings_.input.name)) throw;
                context_.on_status({RunStatus::State::absent});
                if (!context_.waits_for_input()) throw;
                if (!absence_) {
                    absence_.emplace(name_, settings_.output, backend_, files_, log_, stop_, run_info());
                    liveness_.note_absence();
                }
                absence_->wait_after(error.what());
            }
        }
    }

    void refuse_earlier_files() const {
        files_.refuse_earlier_files();
        if (context_.shared_outputs) context_.shared_outputs->refuse_earlier_files();
    }

    double elapsed() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

    ChainTraits traits() const { return ChainTraits(runner_.chain()); }

    /// The summary of a redaction is the record of what was done to which file. It is hashed beside the run.
    std::future<std::string> hash_input() const {
        if (settings_.output.summary.empty() || !(settings_.edits || traits().hides())) return {};
        return std::async(std::launch::async, sha256_of_files, files_of(settings_.input, *context_.sequences),
                          stop_);
    }

    bool has_read_to_the_end() const {
        return !stop_.stop_requested() && !settings_.input.end && summary_.frames != settings_.input.frames;
    }

    void process_frames() {
        const ChainRunner::Take take = std::bind_front(&FrameLoop::emit, this);
        // A live frame would only grow old in the engine, so it is waited for at once.
        const std::function has_more = [this] { return decoder_.has_frame() && !decoder_.info().live; };
        while (!stop_.stop_requested() && !decoder_.ended()) {
            // Tiny launches keep the driver's code in the caches while a live frame is being decoded.
            if (SourcePointer source = decoder_.take(50ms, [&] { warm_up(backend_); })) {
                if (const auto online = liveness_.note_frame(*source)) writer_.record(*online);
                take_new_chain();
                runner_.push(std::move(source));
            } else if (!wait_out_silence(take)) {
                return;
            }
            if (!runner_.drain(has_more, take)) return;
            take_new_chain();
            if (Clock::now() >= next_report_) report_status();
        }
        if (runner_.flush(take)) decoder_.rethrow_failure();
    }

    /// Returns false if writing has failed.
    bool wait_out_silence(const ChainRunner::Take& take) {
        const std::optional<SceneEvent> offline = liveness_.take_outage();
        if (liveness_.has_fallen_silent(decoder_.info(), traits().hides(), settings_.input.timeout) &&
            !runner_.flush(take))
            return false;
        return !offline || writer_.record(*offline);
    }

    void refuse_mutes_from(double end) const {
        for (const review::Mute& mute : settings_.mutes())
            if (mute.seconds.low >= end && decoder_.info().passthrough)
                throw Error(
                    fmt::format("{}: the mute from {} s would silence nothing, because the video ends at "
                                "{:.1f} s; its times are seconds",
                                name_, mute.seconds.low, end));
    }

    void refuse_guessed_times(const Frame& first) const {
        const OutputSettings& output = settings_.output;
        const bool tells_of_stays = std::ranges::any_of(first.counter_states, &CounterState::is_zone) &&
                                    (output.has(Content::events) || !output.summary.empty());
        if (tells_of_stays || output.has(Content::totals) || output.has(Content::report) ||
            settings_.input.clock)
            throw Error(name_ +
                        ": it states no frame rate, so its durations and clock times would be guesses; give "
                        "the rate with --input-rate FPS");
    }

    void watch_load(const SourceFrame& source) {
        const std::optional<SceneEvent> event = overload_.add(source);
        if (!event) return;
        if (event->type == SceneEvent::Type::overloaded)
            log_.warn(
                fmt::format("{}: {:.0f}% of its frames are being dropped, so the counts may be too low; use "
                            "a lighter chain or a smaller stream",
                            name_, 100 * overload_.dropped_share()));
        else
            log_.warn(name_ + ": the chain keeps up again");
        writer_.record(*event);
    }

    void watch_picture(Frame& frame) {
        if (!tamper_watch_) tamper_watch_.emplace(backend_);
        for (SceneEvent& event : tamper_watch_->add(frame.source())) {
            log_.warn(fmt::format("{}: its picture is {}", name_, event.type_name()));
            frame.events.push_back(std::move(event));
        }
    }

    bool emit(Frame frame) {
        const SourceFrame& source = frame.source();
        if (source.is_rate_guessed && summary_.frames == 0) refuse_guessed_times(frame);
        if (summary_.frames++ == 0 || !source.decoded_on_gpu) summary_.decoder = decoder_name(source);
        if (decoder_.info().live && !frame.counter_states.empty()) watch_load(source);
        if (!settings_.name.empty()) watch_picture(frame);
        summary_.detections += std::ssize(frame.detections);
        reached_ = source.time + source.duration;
        lead_ = source.lead;
        latencies_.add(std::chrono::duration<double, std::milli>(Clock::now() - source.decoded_at).count());
        times_.add(frame.times);
        totals_.add(frame, runner_.chain());
        mailbox_.publish(frame, context_.is_reconfigurable);
        end_trial("");
        if (!context_.on_frame) return writer_.write(std::move(frame));
        const bool is_written = writer_.write(frame);
        context_.on_frame(frame, runner_.chain());
        return is_written;
    }

    void take_new_chain() {
        std::optional<Mailbox::NewChain> next = mailbox_.collect();
        if (!next) return;
        end_trial("");
        refusal_ = std::move(next->refusal);
        if (!runner_.reconfigure({next->chain, review_}, {}, next->prepared)) return;
        if (next->chain != chain_for_outputs(settings_.chain, settings_.output)) provenance_.chain = "edited";
    }

    void end_trial(const std::string& reason) {
        if (refusal_) std::exchange(refusal_, std::nullopt)->set_value(reason);
    }

    void report_status() {
        next_report_ = Clock::now() + 100ms;
        RunStatus status{RunStatus::State::running, decoder_.info().live, summary_.frames, decoder_.dropped(),
                         elapsed()};
        if (marks_.size() == 30) marks_.pop_front();
        marks_.emplace_back(status.seconds, status.frames);
        if (const auto [then, frames_then] = marks_.front(); then < status.seconds)
            status.fps = static_cast<double>(status.frames - frames_then) / (status.seconds - then);
        status.is_offline = liveness_.is_offline();
        status.is_frozen = tamper_watch_ && tamper_watch_->is_frozen();
        status.is_covered = tamper_watch_ && tamper_watch_->is_covered();
        const InputSettings& input = settings_.input;
        constexpr double endless = std::numeric_limits<double>::infinity();
        const double end = std::min(input.end.value_or(endless), decoder_.info().duration.value_or(endless));
        double fraction = std::max((reached_ - input.start) / (end - input.start), 0.0);
        if (input.frames)
            fraction =
                std::max(fraction, static_cast<double>(summary_.frames) / static_cast<double>(*input.frames));
        if (fraction > 0) status.fraction = std::min(fraction, 1.0);
        context_.on_status(status);
    }

    void write_summary() {
        if (settings_.output.summary.empty()) return;
        RecordFile file = files_.create(settings_.output.summary);
        file.write(results::summary_json(summary_));
        file.close();
    }

    void record_provenances() {
        const OutputSettings& output = settings_.output;
        for (const std::filesystem::path& path : output.paths()) {
            const std::filesystem::path file = output.first_file_of(path);
            if (std::error_code ignored; path == "-" || !is_regular_file(file, ignored)) continue;
            provenance_.options = options_digest(settings_.input, output.sink_at(path));
            try {
                record_provenance(file, provenance_);
            } catch (const Error& error) {
                log_.note("--resume will not know what " + path.string() + " came from: " + error.what());
            }
        }
    }

    const RunSettings& settings_;
    const RunContext& context_;
    Backend& backend_;
    Mailbox& mailbox_;
    std::string name_;
    const WarningRecord& warnings_;
    const Log& log_;
    std::stop_token stop_;
    Clock::time_point started_ = Clock::now(), next_report_;
    OutputFiles files_;
    Quota quota_;
    Retention retention_;
    Provenance provenance_;
    std::shared_ptr<const review::Review> review_;
    std::optional<std::promise<std::string>> refusal_;  // Of the chain that is on trial.
    ChainRunner runner_;
    Liveness liveness_;
    Overload overload_;
    std::optional<TamperWatch> tamper_watch_;
    std::optional<Absence> absence_;
    DecodeThread decoder_;
    WriterThread writer_;

    results::Summary summary_;
    RunTotals totals_;
    results::StageTimes times_;
    results::Durations latencies_;
    std::deque<std::pair<double, int64_t>> marks_;  // The seconds and the frames at the latest reports.
    double reached_ = 0, lead_ = 0;
};

}  // namespace

results::Summary run_frames(const RunSettings& settings, const RunContext& context, Backend& backend,
                            Mailbox& mailbox, const WarningRecord& warnings) {
    return FrameLoop(settings, context, backend, mailbox, warnings).run();
}

}  // namespace framelane
