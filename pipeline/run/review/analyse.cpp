#include "pipeline/run/review/analyse.hpp"

#include <utility>

#include "pipeline/engine/precompute.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "pipeline/review/breaks.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/review/portrait_picker.hpp"
#include "pipeline/run/review/recall.hpp"
#include "pipeline/tracking/tracker.hpp"

namespace framelane::review {
namespace {

AnalysedFrame analysed(const Frame& frame) {
    const SourceFrame& source = frame.source();
    const auto& details = *frame.attachments.find<tracking::TrackerDetails>();
    return {{source.index, source.time, source.duration, source.size},
            frame.detections,
            frame.tentative,
            details.dropped,
            details.follows_cut,
            frame.follows_hard_cut};
}

Findings findings_of(const Frame& frame) {
    const auto* others = frame.attachments.find<OtherClasses>();
    return {frame.attachments.find<tracking::Observation>()->detections,
            others != nullptr ? *others : OtherClasses{}};
}

/// The other stages run again, and say theirs themselves.
StageResults stage_results_of(Frame& frame, const Chain& stages) {
    const auto runs_again = [&](const auto& said) {
        return !is_replayed(*std::ranges::find(stages, said.stage_id, &StageSettings::id));
    };
    std::erase_if(frame.reports, runs_again);
    std::erase_if(frame.outlines, runs_again);
    return {std::move(frame.reports), std::move(frame.outlines)};
}

/// One run of the analysed stages. The analysis may hold the first frames already.
class AnalysisRun {
public:
    AnalysisRun(const Chain& stages, Purpose purpose, Analysis& analysis, Backend& backend,
                const std::stop_token& stop, const OnAnalysed& on_frame)
        : stages_(stages),
          purpose_(purpose),
          analysis_(analysis),
          backend_(backend),
          stop_(stop),
          on_frame_(on_frame),
          last_known_(analysis.frames().value_or(Span{0, -1}).last),
          plain_(backend, stages),
          recalling_(last_known_ >= 0 ? recalling(plain_, analysis, last_known_) : std::nullopt),
          runner_(backend, {recalling_.value_or(stages)},
                  {.log = {.warn = [&analysis](const std::string& line) { analysis.add_warning(line); }},
                   .on_misfit = [&analysis](const std::string& line) { analysis.add_misfit(line); }}) {}

    /// Returns whether it reached the input's end.
    bool run(InputSettings input) {
        input.prefers_embedded_video = true;
        const bool reaches_end = !input.end && !input.frames;
        bool is_wanted = true;
        // Frames that are decoded side by side go through the detectors before they have their numbers.
        if (recalling_ && !input.frames) {
            is_wanted = feed(input, last_known_);
            input.start = analysis_.facts(last_known_).time;
        }
        if (!recalling_ || !input.frames) input.precomputation = precomputation_for(plain_, Wanted::source);
        // An interrupt looks like the input's end, and the tracker must not take it for that.
        is_wanted =
            is_wanted && feed(input, INT64_MAX) && runner_.flush(std::bind_front(&AnalysisRun::add, this));
        runner_.reset();
        if (has_caught_up_) note_breaks(break_finder_.finish());
        if (!is_wanted) return false;
        decoder_->rethrow_failure();
        runner_.finish(reaches_end);
        return true;
    }

private:
    /// Returns whether more frames are wanted.
    bool feed(const InputSettings& input, int64_t last) {
        // Whoever shows or writes the frames reads the input too, and tells of its faults.
        earlier_decoder_ =
            std::exchange(decoder_, std::make_unique<DecodeThread>(input, backend_, Log{}, stop_));
        bool is_wanted = true;
        while (is_wanted && !stop_.stop_requested() && !decoder_->ended() && last_fed_ < last) {
            if (SourcePointer source = decoder_->take(std::chrono::milliseconds(50));
                source && source->index > last_fed_) {
                last_fed_ = source->index;
                runner_.push(std::move(source));
            }
            is_wanted = runner_.drain([&] { return decoder_->has_frame(); },
                                      std::bind_front(&AnalysisRun::add, this));
        }
        return is_wanted && !stop_.stop_requested();
    }

    bool add(Frame frame) {
        const AnalysedFrame boxes = analysed(frame);
        has_caught_up_ = boxes.index >= last_known_;
        if (purpose_ == Purpose::viewer) portrait_picker_.look_at(frame, backend_);
        note_breaks(break_finder_.add(boxes, *frame.attachments.find<tracking::TrackerDetails>()));
        if (boxes.index <= last_known_) return true;
        for (auto& [track, portraits] : portrait_picker_.take_changes())
            analysis_.set_portraits(track, std::move(portraits));
        analysis_.add(boxes, stage_results_of(frame, stages_),
                      purpose_ == Purpose::viewer ? findings_of(frame) : Findings{});
        return on_frame_(boxes, decoder_->info().duration);
    }

    /// Until it has caught up, the stored breaks are the fuller list.
    void note_breaks(std::span<const Break> found) {
        breaks_.insert(breaks_.end(), found.begin(), found.end());
        if (has_caught_up_ && std::exchange(breaks_told_, breaks_.size()) != breaks_.size())
            analysis_.set_breaks(breaks_);
    }

    const Chain& stages_;
    Purpose purpose_;
    Analysis& analysis_;
    Backend& backend_;
    const std::stop_token& stop_;
    const OnAnalysed& on_frame_;
    int64_t last_known_, last_fed_ = -1;
    Engine plain_;
    std::optional<Chain> recalling_;
    std::unique_ptr<DecodeThread> earlier_decoder_, decoder_;  // They outlive the frames in the runner.
    ChainRunner runner_;
    PortraitPicker portrait_picker_;
    BreakFinder break_finder_;
    std::vector<Break> breaks_;
    size_t breaks_told_ = SIZE_MAX;
    bool has_caught_up_ = false;
};

}  // namespace

InputSettings whole_input(InputSettings input) {
    input.start = 0;
    input.end.reset();
    input.frames.reset();
    input.live = Live::off;
    return input;
}

void analyse(InputSettings input, const Chain& chain, Purpose purpose, Analysis& analysis, Backend& backend,
             const Log& log, const std::stop_token& stop, const OnAnalysed& on_frame) {
    const Log cache_log = Log{.warn = log.note}.with_prefix("the cache of analyses: ");
    const AnalysisCache cache;
    input.deinterlacing = ChainTraits(chain).deinterlacing;
    try {
        const Chain stages = analysed_stages(chain);
        const std::string bare_key = analysis_key(input, stages, backend);
        const std::string viewers_key = bare_key + "-portraits";
        const std::string unfinished_key = bare_key + "-unfinished";
        const bool is_viewer = purpose == Purpose::viewer;
        bool is_cached = false;
        cache_log.warn_if_fails([&] {
            is_cached = cache.load(viewers_key, analysis) || (!is_viewer && cache.load(bare_key, analysis));
            if (is_viewer && !is_cached) cache.load(unfinished_key, analysis);
        });
        if (is_cached) return analysis.end(Analysis::State::complete);

        const std::optional<Span> stored = analysis.frames();
        const bool is_whole = AnalysisRun(stages, purpose, analysis, backend, stop, on_frame).run(input);
        analysis.end(is_whole ? Analysis::State::complete : Analysis::State::abandoned);
        cache_log.warn_if_fails([&] {
            if (is_whole) cache.store(is_viewer ? viewers_key : bare_key, analysis);
            if (is_whole && stored) cache.remove(unfinished_key);
            if (!is_whole && is_viewer && analysis.frames() != stored) cache.store(unfinished_key, analysis);
        });
    } catch (...) {
        analysis.end(Analysis::State::abandoned);
        throw;
    }
}

}  // namespace framelane::review
