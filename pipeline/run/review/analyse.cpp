#include "pipeline/run/review/analyse.hpp"

#include "pipeline/engine/precompute.hpp"
#include "pipeline/input/reader/decode_thread.hpp"
#include "pipeline/review/breaks.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/tracking/tracker.hpp"

namespace framelane::review {
namespace {

/// Takes a track's portrait again whenever it is seen clearly better.
class PortraitPicker {
public:
    void look_at(Frame& frame, Backend& backend, Analysis& analysis) {
        constexpr double clearly = 1.25;
        if (!frame.mapping()) return;
        for (const Detection& detection : frame.detections) {
            const double merit = std::sqrt(detection.box.area()) * std::max(detection.score, 0.01);
            double& best = merits_[*detection.track];
            if (detection.interpolated || merit <= clearly * best) continue;
            best = merit;
            analysis.set_portrait(*detection.track, portrait_of(frame, detection.box, backend));
        }
    }

private:
    static Portrait portrait_of(Frame& frame, const Box& in_source, Backend& backend) {
        constexpr double shape = 1.0 * Portrait::size.width / Portrait::size.height;
        const Size picture = frame.size();
        const Box box = frame.mapping()->to_picture(in_source.grown(0.05));
        const double wanted = std::max({box.height, box.width / shape, 2.0});
        const double height = std::min({wanted, 1.0 * picture.height, picture.width / shape});
        Box view = box_around(box.centre(), height * shape, height);
        view.x = std::max(std::min(view.x, picture.width - view.width), 0.0);
        view.y = std::max(std::min(view.y, picture.height - view.height), 0.0);

        const Picture crop =
            copied(backend, frame.picture(backend).crop(intersection(view.enclosing(), picture)));
        const Picture small = to_rgba(backend, resized(backend, crop, Portrait::size));
        Portrait portrait{frame.source().index};
        backend.copy(small, {&portrait.pixels[0].r, Portrait::size, ptrdiff_t{4} * Portrait::size.width, 4});
        backend.finish();
        for (Rgba& pixel : portrait.pixels) pixel.a = 255;
        return portrait;
    }

    std::map<int64_t, double> merits_;
};

AnalysedFrame analysed(const Frame& frame) {
    const SourceFrame& source = frame.source();
    const auto& details = *frame.attachments.find<tracking::TrackerDetails>();
    return {{source.index, source.time, source.duration, source.size},
            frame.detections,
            frame.tentative,
            details.dropped,
            details.follows_cut};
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

/// Returns whether it reached the input's end.
bool run_stages(const InputSettings& whole, const Chain& stages, Portraits portraits, Analysis& analysis,
                Backend& backend, const std::stop_token& stop, const OnAnalysed& on_frame) {
    ChainRunner runner(backend, {stages},
                       {.log = {.warn = [&](const std::string& line) { analysis.add_warning(line); }},
                        .on_misfit = [&](const std::string& line) { analysis.add_misfit(line); }});
    InputSettings input = whole;
    input.prefers_embedded_video = true;
    input.precomputation = precomputation_for(runner.engine(), Wanted::source);
    // Whoever shows or writes the frames reads the input too, and tells of its faults.
    DecodeThread decoder(input, backend, Log{}, stop);
    PortraitPicker portrait_picker;
    BreakFinder breaks;
    const auto add = [&](Frame frame) {
        if (portraits == Portraits::take) portrait_picker.look_at(frame, backend, analysis);
        const AnalysedFrame boxes = analysed(frame);
        analysis.add(boxes, stage_results_of(frame, stages));
        analysis.add_breaks(breaks.add(boxes, *frame.attachments.find<tracking::TrackerDetails>()));
        return on_frame(boxes, decoder.info().duration);
    };
    bool is_wanted = true;
    while (is_wanted && !stop.stop_requested() && !decoder.ended()) {
        if (SourcePointer source = decoder.take(std::chrono::milliseconds(50)))
            runner.push(std::move(source));
        is_wanted = runner.drain([&] { return decoder.has_frame(); }, add);
    }
    // An interrupt looks like the input's end, and the tracker must not take it for that.
    is_wanted = is_wanted && !stop.stop_requested() && runner.flush(add);
    runner.reset();
    analysis.add_breaks(breaks.finish());
    if (!is_wanted) return false;
    decoder.rethrow_failure();
    runner.finish(!input.end && !input.frames);
    return true;
}

}  // namespace

InputSettings whole_input(InputSettings input) {
    input.start = 0;
    input.end.reset();
    input.frames.reset();
    input.live = Live::off;
    return input;
}

void analyse(const InputSettings& input, const Chain& chain, Portraits portraits, Analysis& analysis,
             Backend& backend, const Log& log, const std::stop_token& stop, const OnAnalysed& on_frame) {
    const Log cache_log = Log{.warn = log.note}.with_prefix("the cache of analyses: ");
    const AnalysisCache cache;
    try {
        const Chain stages = analysed_stages(chain);
        const std::string bare_key = analysis_key(input, stages, backend);
        const std::string viewers_key = bare_key + "-portraits";
        const std::string& key = portraits == Portraits::take ? viewers_key : bare_key;
        bool is_cached = false;
        cache_log.warn_if_fails([&] {
            is_cached = cache.load(viewers_key, analysis) || (key == bare_key && cache.load(key, analysis));
        });
        const bool is_whole =
            is_cached || run_stages(input, stages, portraits, analysis, backend, stop, on_frame);
        analysis.end(is_whole ? Analysis::State::complete : Analysis::State::abandoned);
        if (is_whole && !is_cached) cache_log.warn_if_fails([&] { cache.store(key, analysis); });
    } catch (...) {
        analysis.end(Analysis::State::abandoned);
        throw;
    }
}

}  // namespace framelane::review
