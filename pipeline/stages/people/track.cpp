#include <deque>

#include "pipeline/stages/define.hpp"
#include "pipeline/tracking/tracker.hpp"

namespace framelane::stages {

struct Track : tracking::Settings {
    static constexpr StageInfo info{
        .name = "track",
        .group = "People",
        .help =
            "Follows detections by motion and colour. It leaves only the confirmed tracks, each with its id, "
            "and bridges their gaps. Results come `gap` frames late.",
        .reports = "`tracks` confirmed so far",
        .has_memory = true,
        .reads_results = true,
        .reports_totals = true};

    static void declare(Params<Track>& params) {
        params.add(&Track::start_score,
                   {.name = "start_score",
                    .help = "A detection with less can continue a track, but not start or confirm one.",
                    .limits = any_number,
                    .slider = {-1, 3}});
        params.add(&Track::confirm,
                   {.name = "confirm",
                    .help = "A track counts, from its first frame on, once it has this many detections.",
                    .limits = {1, 30},
                    .slider = {1, 10}});
        params.add(&Track::gap, {.name = "gap",
                                 .help = "The longest gap that is filled with interpolated boxes.",
                                 .unit = "frames",
                                 .limits = {0, 120},
                                 .slider = {0, 40}});
        params.add(&Track::patience, {.name = "patience",
                                      .help = "How long a lost track can be taken up again under its id.",
                                      .unit = "s",
                                      .limits = {0, 60},
                                      .slider = {0, 10}});
        params.add(&Track::appearance, {.name = "appearance",
                                        .help = "How much a change of colours speaks against a match.",
                                        .limits = {0, 10},
                                        .slider = {0, 3}});
        params.add(&Track::smooth, {.name = "smooth",
                                    .help = "A box is averaged with this many before and after it.",
                                    .unit = "frames",
                                    .limits = {0, 15},
                                    .slider = {0, 6}});
    }

    int look_ahead() const { return std::max({gap, 2 * confirm - 2, smooth}); }

    void run(Step& step) const {
        std::vector<Frame*> frames = step.upcoming;
        frames.insert(frames.begin(), &step.frame);
        LookAheadState known = still_valid(step.memory<LookAheadState>(), frames);
        for (size_t i = known.after.size(); i < frames.size(); ++i) {
            auto next =
                std::make_shared<tracking::Tracker>(i == 0 ? *known.before : *known.after.back().tracker);
            next->advance(step.backend, *frames[i], *this, look_ahead());
            known.after.push_back({frames[i]->detections, std::move(next)});
        }

        const std::shared_ptr<const tracking::Tracker> latest = known.after.back().tracker;
        const int64_t now = known.before->frames();
        // An input that is too short to confirm anything, such as a still, is taken at its word.
        const bool is_all = std::ssize(step.upcoming) < look_ahead() && latest->frames() < confirm;
        keep_unreported(step, *latest, now);
        step.frame.detections = latest->detections(now, *this, is_all);
        if (step.keeps_details)
            for (const Detection& detection : step.frame.detections)
                step.draw({.points = latest->trail(*detection.track, now), .track = detection.track});
        for (const Detection& detection : step.frame.detections)
            known.highest_id = std::max(known.highest_id, *detection.track);
        step.report("tracks", known.highest_id);

        known.before = known.after.front().tracker;
        known.after.pop_front();
        step.remember(std::move(known));
    }

private:
    struct Advance {
        std::vector<Detection> input;
        std::shared_ptr<const tracking::Tracker> tracker;
    };

    /// The tracker as it was before this frame, and after each frame from this one on that it has seen.
    struct LookAheadState {
        tracking::Settings settings;
        std::shared_ptr<const tracking::Tracker> before = std::make_shared<tracking::Tracker>();
        std::deque<Advance> after;
        int64_t highest_id = 0;
    };

    /// Smoothing moves boxes and confirming drops some, and neither may uncover anyone.
    void keep_unreported(Step& step, const tracking::Tracker& tracker, int64_t now) const {
        const auto kept = std::back_inserter(step.frame.unreported);
        std::ranges::copy_if(step.frame.detections, kept,
                             [&](const Detection& detection) { return detection.score >= start_score; });
        const bool sees_the_end = std::ssize(step.upcoming) < look_ahead();
        std::ranges::copy(tracker.whereabouts(now, *this, sees_the_end), kept);
    }

    /// When the chain is retuned, what was foreseen has to be worked out again.
    LookAheadState still_valid(const LookAheadState* kept, std::span<Frame* const> frames) const {
        LookAheadState known = kept != nullptr ? *kept : LookAheadState{};
        if (std::exchange(known.settings, *this) != static_cast<const tracking::Settings&>(*this))
            known.after.clear();
        known.after.erase(
            std::ranges::mismatch(known.after, frames, {}, &Advance::input, &Frame::detections).in1,
            known.after.end());
        return known;
    }
};

template const StageType& type_of<Track>();

}  // namespace framelane::stages
