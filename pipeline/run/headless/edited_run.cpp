#include "pipeline/run/headless/edited_run.hpp"

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/output/provenance.hpp"

namespace framelane {
namespace {

using review::Analysis;

/// Tells the run's user how far the analysis has come.
class AnalysisProgress {
public:
    explicit AnalysisProgress(const RunContext& context) : context_(context) {}

    void report(const review::FrameFacts& frame, std::optional<double> length) {
        if (Clock::now() < next_) return;
        next_ = Clock::now() + std::chrono::milliseconds(100);
        RunStatus status{.state = RunStatus::State::analysing,
                         .frames = frame.index + 1,
                         .seconds = std::chrono::duration<double>(Clock::now() - started_).count()};
        if (length > 0 && frame.time > 0) status.fraction = std::min(frame.time / *length, 1.0);
        context_.on_status(status);
    }

private:
    using Clock = std::chrono::steady_clock;

    const RunContext& context_;
    Clock::time_point started_ = Clock::now(), next_;
};

std::shared_ptr<const Analysis> await_analysis(const RunContext& context) {
    const std::shared_ptr<const Analysis> analysis = context.analysis->analysis();
    AnalysisProgress progress(context);
    while (!context.stop.stop_requested() && !context.analysis->has_ended(std::chrono::milliseconds(50)))
        if (const auto frames = analysis->frames())
            progress.report(analysis->facts(frames->last), std::nullopt);
    if (const std::string failure = context.analysis->failure(); !failure.empty()) throw Error(failure);
    return analysis;
}

/// Who is who takes the whole input to tell. Otherwise what follows the range matters only as far as a stage
/// can look ahead.
std::shared_ptr<const Analysis> make_analysis(const RunSettings& settings, const RunContext& context,
                                              bool names_people, Backend& backend) {
    constexpr int64_t look_ahead = 120;
    const InputSettings& input = settings.input;
    int64_t frames_in_range = 0, frames_after = 0;
    AnalysisProgress progress(context);
    const auto analysis = std::make_shared<Analysis>();
    review::analyse(review::whole_input(input), settings.chain, review::Purpose::output, *analysis, backend,
                    context.log, context.stop,
                    [&](const review::FrameFacts& frame, std::optional<double> length) {
                        progress.report(frame, length);
                        if (frames_in_range == input.frames || (input.end && frame.time >= *input.end))
                            ++frames_after;
                        else if (frame.time >= input.start)
                            ++frames_in_range;
                        return names_people || frames_after <= look_ahead;
                    });
    return analysis;
}

/// A drawn box that states no size may have each keyframe in the pixels of its own frame. Where those differ
/// in size, this adds the box as it is then meant.
void add_boxes_across_sizes(review::Edits& edits, const InputSettings& video, Backend& backend,
                            const std::stop_token& stop) {
    std::optional<VideoReader> reader;
    const auto size_at = [&](int64_t frame) {
        if (!reader) {
            InputSettings input = review::whole_input(video);
            input.will_seek = input.prefers_embedded_video = true;
            reader.emplace(input, backend, Log{}, stop);
        }
        reader->seek({.index = frame});
        const SourcePointer source = reader->next();
        if (!source) throw Interrupted();
        return source->size;
    };
    for (review::DrawnBox hide : std::vector(edits.hides)) {
        if (hide.size || hide.keyframes.size() == 1) continue;
        const Size first = size_at(hide.frames().first);
        if (size_at(hide.frames().last) == first) continue;
        for (review::Keyframe& key : hide.keyframes) key.box = rescaled(key.box, size_at(key.frame), first);
        hide.size = first;
        edits.hides.push_back(std::move(hide));
    }
}

}  // namespace

std::shared_ptr<const review::Review> review_for(const RunSettings& settings, const RunContext& context,
                                                 Backend& backend) {
    const Log& log = context.log;
    const std::stop_token& stop = context.stop;
    if (!settings.edits) return nullptr;
    const InputSettings input = settings.input_for_chain();
    review::Edits edits = *settings.edits;
    review::require_video(edits, frames_digest(input, *context.sequences));
    review::check_chain(settings.chain, edits, log);
    const bool is_file = can_be_read_twice(input);
    const bool may_change = context.chain_may_change();
    if (edits.names_people() && !is_file)
        throw Error("edits that keep, split or join people need a file, because it is read twice");
    if (edits.names_people() && may_change)
        throw UsageError("edits that keep, split or join people hold for one chain, so leave out --watch");
    if (is_file) add_boxes_across_sizes(edits, input, backend, stop);
    const ChainTraits traits(settings.chain);

    // A part of a video has the boxes that it has in the whole, which are those that were reviewed.
    std::shared_ptr<const Analysis> analysis;
    if (context.analysis)
        analysis = await_analysis(context);
    else if (is_file && !may_change && traits.analysed_length > 0 &&
             (edits.names_people() || input.is_part()))
        analysis = make_analysis(settings, context, edits.names_people(), backend);
    if (stop.stop_requested()) throw Interrupted();

    auto edited = std::make_shared<const review::Review>(std::move(edits), analysis);
    if (analysis) {
        std::ranges::for_each(analysis->warnings(), log.warn);
        for (const std::string& misfit : analysis->misfits()) report_misfit(misfit, settings.chain, log);
    }
    std::ranges::for_each(edited->identities.warnings(), log.warn);
    return edited;
}

}  // namespace framelane
