#include "pipeline/run/headless/headless_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/algorithms.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/warning_record.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/code_watcher.hpp"
#include "pipeline/engine/engine.hpp"
#include "pipeline/engine/precompute.hpp"
#include "pipeline/engine/stage_diagnostics.hpp"
#include "pipeline/engine/stage_times.hpp"
#include "pipeline/input/input_members.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "pipeline/libav/digest.hpp"
#include "pipeline/output/provenance.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/review/replay.hpp"
#include "pipeline/review/state_preroll.hpp"
#include "pipeline/run/headless/absence.hpp"
#include "pipeline/run/headless/edited_run.hpp"
#include "pipeline/run/headless/liveness.hpp"
#include "pipeline/run/headless/overload.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/headless/run_totals.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

InputSettings input_for(const RunSettings& settings, const Engine& engine, Liveness& liveness) {
    InputSettings input = settings.input;
    input.on_offline = [&liveness] { liveness.note_outage(); };
    input.prefers_embedded_video = true;
    input.is_deinterlaced = ChainTraits(settings.chain).deinterlaces;
    input.reads_side_streams = static_cast<bool>(settings.on_frame);
    for (const SinkSettings& sink : settings.output.sinks)
        if (const auto& configure_input = sink_type_for(sink).configure_input) configure_input(sink, input);
    const Wanted wanted = settings.output.has(Content::report)                  ? Wanted::source
                          : settings.output.has_pictures() || settings.on_frame ? Wanted::picture
                                                                                : Wanted::results;
    // An edit needs frames that no stage has seen.
    if (!settings.watcher && !settings.watches_code)
        input.precomputation = precomputation_for(engine, wanted);
    return input;
}

/// Without the options, which depend on the output. It is taken at the start, as the files may change later.
Provenance provenance_for(const RunSettings& settings) {
    if (settings.output.paths().empty()) return {};
    return {input_digest(settings.input, *settings.sequences), chain_digest(settings.chain, settings.edits)};
}

Chain chain_with(const Chain& chain, const std::shared_ptr<const review::Review>& edited) {
    if (!edited) return chain;
    return edited->analysis ? review::replaying(chain, edited) : review::with_drawn_boxes(chain, edited);
}

/// Throws `UsageError` if the chain could not hide what it names.
void check_hiding(const Chain& chain, const RunSettings& settings) {
    refuse_uncovering(chain);
    require_detector(chain, settings.edits && settings.edits->hides_anything());
    require_classes(chain);
}

RunSettings checked(RunSettings settings) {
    check_hiding(settings.chain, settings);
    return settings;
}

/// The summary of a redaction is the record of what was done to which file. It is hashed beside the run.
std::future<std::string> hash_for(const RunSettings& settings, const ChainTraits& traits,
                                  const std::stop_token& stop) {
    if (settings.output.summary.empty() || !(settings.edits || traits.hides())) return {};
    return std::async(std::launch::async, sha256_of_files, files_of(settings.input, *settings.sequences),
                      stop);
}

class HeadlessRun {
public:
    HeadlessRun(RunSettings settings, Backend& backend, const Log& log, const std::stop_token& stop)
        : settings_(checked(std::move(settings))),
          backend_(backend),
          log_(record_.recording(log)),
          stop_(stop),
          files_(claim_outputs(settings_, log_)),
          provenance_(provenance_for(settings_)),
          review_(review_for(settings_, backend, log_, stop)),
          engine_(backend, chain_with(suited(settings_.chain), review_), Details::drop,
                  [this](const std::string& reason) { warn_of_refused_chain(log_, reason); }),
          decoder_(open_input()),
          writer_(settings_.output, decoder_.info(), backend, files_, log_, stop, facts(), settings_.mutes()),
          diagnostics_(log_.with_prefix(decoder_.info().name + ": "),
                       [this](const std::string& misfit) {
                           report_misfit(decoder_.info().name + ": " + misfit, traits(), log_);
                       }),
          summary_{.input = decoder_.info().name,
                   .backend = std::string(backend.name()),
                   .device = backend.description()} {}

    results::Summary run() {
        // The first failure is reported, but only after everything that can be saved has been.
        FirstFailure failure;
        if (absence_) absence_->end();
        if (!decoder_.info().live) refuse_earlier_files();
        if (const auto length = decoder_.info().stated_length; length && !decoder_.info().live)
            refuse_mutes_from(*length);
        if (settings_.on_open) settings_.on_open(decoder_.info());
        std::future<std::string> hash = hash_for(settings_, traits(), stop_);
        failure.attempt([&] { process_frames(); });
        for (SceneEvent& event : totals_.close()) writer_.record(std::move(event));
        failure.attempt([&] { writer_.finish(); });

        const bool reached_end = !failure && has_read_to_the_end();
        if (!failure) failure.attempt([&] { diagnostics_.finish(engine_, reached_end); });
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
        for (const StageInstance& instance : engine_.instances())
            if (const auto inference = instance.inference())
                summary_.inference.emplace_back(instance.id(), *inference);
        summary_.chain = engine_.chain();
        summary_.warnings = record_.warnings();
        summary_.damaged = decoder_.met_damage();
        if (!hash.valid()) hash = hash_for(settings_, traits(), stop_);  // A redaction may have begun since.
        if (hash.valid()) summary_.input_sha256 = hash.get();
        if (review_) summary_.edits = review_->edits;
        files_.inputs().add_chain(summary_.chain);  // An edit may have brought further files.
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
    RunInfo facts() const { return {settings_.shared_outputs, settings_.input.inputs_on_device}; }

    DecodeThread open_input() {
        while (true) {
            try {
                return {input_for(settings_, engine_, liveness_), backend_, log_, stop_};
            } catch (const UsageError&) {
                throw;
            } catch (const Error& error) {
                if (stop_.stop_requested() || !is_address(settings_.input.name) ||
                    !settings_.waits_for_input())
                    throw;
                if (!absence_) {
                    absence_.emplace(settings_.input.name, settings_.output, backend_, files_, log_, stop_,
                                     facts());
                    liveness_.note_absence();
                }
                absence_->wait_after(error.what());
            }
        }
    }

    void refuse_earlier_files() const {
        files_.refuse_earlier_files();
        if (settings_.shared_outputs) settings_.shared_outputs->refuse_earlier_files();
    }

    double elapsed() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

    ChainTraits traits() const { return ChainTraits(engine_.chain()); }

    Chain suited(const Chain& chain) const {
        return settings_.output.has(Content::events) ? with_low_latency(chain) : chain;
    }

    bool has_read_to_the_end() const {
        return !stop_.stop_requested() && !settings_.input.end && summary_.frames != settings_.input.frames;
    }

    void process_frames() {
        while (!stop_.stop_requested() && !decoder_.ended()) {
            if (SourcePointer source = decoder_.take(50ms, [&] { warm_up(backend_); }))
                push(std::move(source));
            else if (!wait_out_silence())
                return;
            // While there are frames and room for them, more are started before any is waited for. A live
            // frame would only grow old there.
            const auto should_wait = [&] {
                return engine_.is_full() || !decoder_.has_frame() || decoder_.info().live;
            };
            while (auto frame = engine_.pop(should_wait() ? Wait::for_device : Wait::no))
                if (!emit(std::move(*frame))) return;
            reload_saved_files();
            report_progress();
        }
        push_what_follows_the_range();
        while (auto frame = engine_.pop(Wait::to_the_end))
            if (!frame->source().is_preroll && !emit(std::move(*frame))) return;
        decoder_.rethrow_failure();
    }

    /// Returns false if writing has failed.
    bool wait_out_silence() {
        const std::optional<SceneEvent> offline = liveness_.take_outage();
        if (liveness_.has_fallen_silent(decoder_.info(), traits().hides(), settings_.input.timeout))
            while (auto frame = engine_.pop(Wait::to_the_end))
                if (!emit(std::move(*frame))) return false;
        return !offline || writer_.record(*offline);
    }

    bool is_replaying() const { return review_ && review_->analysis; }

    void push(SourcePointer source) {
        if (const auto online = liveness_.note_frame(*source)) writer_.record(*online);
        if (!std::exchange(last_pushed_, source->index) && is_replaying()) {
            review::StatePreroll state_preroll(backend_);
            state_preroll.set(settings_.chain, review_);
            engine_.restore_states(state_preroll.states_before(source->index));
        }
        engine_.push(std::move(source));
    }

    /// So that the last frames of a part are covered as they are in the whole.
    void push_what_follows_the_range() {
        if (!is_replaying() || !last_pushed_ ||
            std::ranges::any_of(engine_.instances(), &StageInstance::measures))
            return;
        int64_t index = *last_pushed_;
        for (const StageInstance& instance : engine_.instances())
            for (int i = 0; i < instance.needs().frames_ahead && review_->covers(index + 1); ++i)
                engine_.push(review::preroll_frame(*review_->analysis, ++index));
    }

    void refuse_mutes_from(double end) const {
        for (const review::Mute& mute : settings_.mutes())
            if (mute.seconds.low >= end && decoder_.info().passthrough)
                throw Error(
                    fmt::format("{}: the mute from {} s would silence nothing, because the video ends at "
                                "{:.1f} s; its times are seconds",
                                decoder_.info().name, mute.seconds.low, end));
    }

    void refuse_guessed_times(const Frame& first) const {
        const OutputSettings& output = settings_.output;
        const bool tells_of_stays = std::ranges::any_of(first.counter_states, &CounterState::is_zone) &&
                                    (output.has(Content::events) || !output.summary.empty());
        if (tells_of_stays || output.has(Content::totals) || output.has(Content::report) ||
            settings_.input.clock)
            throw Error(decoder_.info().name +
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
                            decoder_.info().name, 100 * overload_.dropped_share()));
        else
            log_.warn(decoder_.info().name + ": the chain keeps up again");
        writer_.record(*event);
    }

    bool emit(Frame frame) {
        const SourceFrame& source = frame.source();
        if (source.is_rate_guessed && summary_.frames == 0) refuse_guessed_times(frame);
        if (summary_.frames++ == 0 || !source.decoded_on_gpu) summary_.decoder = decoder_name(source);
        if (decoder_.info().live && !frame.counter_states.empty()) watch_load(source);
        summary_.detections += std::ssize(frame.detections);
        reached_ = source.time + source.duration;
        lead_ = source.lead;
        latencies_.add(std::chrono::duration<double, std::milli>(Clock::now() - source.decoded_at).count());
        times_.add(frame.times);
        totals_.add(frame, engine_.chain());
        diagnostics_.add(engine_, source);
        frame.states_before.clear();  // Nothing is processed twice here.
        if (!settings_.on_frame) return writer_.write(std::move(frame));
        const bool is_written = writer_.write(frame);
        settings_.on_frame(frame, engine_.chain());
        return is_written;
    }

    void reload_saved_files() {
        if (auto chain = settings_.watcher ? settings_.watcher->poll(log_) : std::nullopt) {
            wanted_ = std::move(*chain);
            apply_wanted(settings_.watcher->path());
        }
        if (!settings_.watches_code) return;
        for (const SavedCode& saved : code_watcher_.poll(wanted_, log_)) {
            saved.apply_to(wanted_);
            apply_wanted(saved.file);
        }
    }

    void apply_wanted(const std::string& saved_file) {
        log_.warn_if_fails([&] { settings_.provide(wanted_, backend_); });
        const Chain chain = chain_for(suited(wanted_), settings_.input.name);
        try {
            check_hiding(chain, settings_);
            if (!engine_.reconfigure(chain_with(chain, review_))) return;
        } catch (const Error& error) {
            return warn_of_refused_chain(log_, error.what());
        }
        log_.note("applied " + saved_file);
        diagnostics_.restart();
        if (wanted_ != settings_.chain) provenance_.chain = "edited";
    }

    void report_progress() {
        if (Clock::now() < next_report_) return;
        next_report_ = Clock::now() + 100ms;
        Progress progress{summary_.frames, decoder_.dropped(), elapsed(), decoder_.info().live};
        const InputSettings& input = settings_.input;
        constexpr double endless = std::numeric_limits<double>::infinity();
        const double end = std::min(input.end.value_or(endless), decoder_.info().duration.value_or(endless));
        double fraction = std::max((reached_ - input.start) / (end - input.start), 0.0);
        if (input.frames)
            fraction =
                std::max(fraction, static_cast<double>(summary_.frames) / static_cast<double>(*input.frames));
        if (fraction > 0) progress.fraction = std::min(fraction, 1.0);
        settings_.on_progress(progress);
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
            provenance_.options = options_digest(settings_.input, settings_.chain, output.pictures_at(path));
            try {
                record_provenance(file, provenance_);
            } catch (const Error& error) {
                log_.note("--resume will not know what " + path.string() + " came from: " + error.what());
            }
        }
    }

    RunSettings settings_;
    /// As the files were last saved, even if that was refused: mending any one of them may make it run.
    Chain wanted_ = settings_.chain;
    CodeWatcher code_watcher_;
    Backend& backend_;
    WarningRecord record_;
    Log log_;
    std::stop_token stop_;
    Clock::time_point started_ = Clock::now(), next_report_;
    OutputFiles files_;
    Provenance provenance_;
    std::shared_ptr<const review::Review> review_;
    Engine engine_;
    Liveness liveness_;
    Overload overload_;
    std::optional<Absence> absence_;
    DecodeThread decoder_;
    WriterThread writer_;
    StageDiagnostics diagnostics_;
    results::Summary summary_;
    RunTotals totals_;
    results::StageTimes times_;
    results::Durations latencies_;
    double reached_ = 0, lead_ = 0;
    std::optional<int64_t> last_pushed_;
};

}  // namespace

OutputFiles claim_outputs(const RunSettings& settings, const Log& log) {
    InputFiles inputs(settings.other_inputs);
    inputs.add_input(settings.input, *settings.sequences);
    inputs.add_chain(settings.chain);
    return claim_outputs(settings.output, std::move(inputs), settings.sequences, log);
}

OutputFiles claim_outputs(const OutputSettings& output, InputFiles inputs,
                          std::shared_ptr<SequenceIndex> sequences, const Log& log) {
    OutputFiles files(output.overwrite, std::move(inputs), std::move(sequences));
    if (output.carries_on) files.carry_on(log);
    for (const SinkSettings& sink : output.sinks) sink_type_for(sink);
    const std::vector<std::filesystem::path> paths = output.paths();
    if (std::ranges::count(paths, "-") > 1) throw UsageError("only one output can go to standard output");
    for (const std::filesystem::path& path : paths) files.claim(path, output.is_sequence(path));
    return files;
}

results::Summary run_headless(RunSettings settings, Backend& backend, const Log& log,
                              const std::stop_token& stop) {
    return HeadlessRun(std::move(settings), backend, log, stop).run();
}

}  // namespace framelane
