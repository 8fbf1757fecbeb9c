#include <deque>
#include <utility>

#include "pipeline/stages/define.hpp"
#include "pipeline/tracking/misnamed.hpp"
#include "pipeline/tracking/steadiness.hpp"
#include "pipeline/tracking/tracker.hpp"

namespace framelane::stages {

struct Track : tracking::Settings {
    static constexpr StageInfo info{
        .name = "track",
        .group = "People",
        .help =
            "Follows detections by motion and colour, also while the camera pans. A cut or a dissolve ends "
            "every track. It "
            "leaves only the confirmed tracks, each with its id, "
            "and bridges their gaps. Results come `gap` frames late, unless it is `prompt`.",
        .reports = "`tracks` confirmed so far",
        .reports_totals = true,
        .reads_detections = true,
        .tracks = true,
        .synonyms = "follow id identity"};

    bool prompt = false;

    static void declare(Params<Track>& params) {
        params.add(&Track::start_score,
                   {.name = "start_score",
                    .help = "A detection with less can continue a track, but not start or confirm one. "
                            "`redact` still hides it if it comes steadily.",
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
        params.add(
            &Track::prompt,
            {.name = "prompt",
             .help =
                 "On a live input it holds nothing back, and so neither fills gaps nor smooths. `--events` "
                 "and the viewer turn it on unless it is set. It has no effect where `redact` follows.",
             .is_on_for_low_latency = true});
        params.add(
            &Track::motion,
            {.name = "motion",
             .help = "Before a fixed camera, it follows what moves through the detector's misses. It also "
                     "takes up vehicles that `detect` has left out under a wrong name, such as cars from "
                     "straight above."});
        params.add(
            &Track::follow,
            {.name = "follow",
             .help = "Classes, such as `plate`, that it also follows by their pixels: back for `gap` frames, "
                     "and on for `patience` or while they are on a vehicle. `redact` hides them there too.",
             .action_on_classes = "follow"});
    }

    Needs needs() const {
        return {
            .order = true, .results = true, .frames_ahead = lead(), .pixels = false, .low_latency = prompt};
    }

    void measure(MeasureStep& step) const {
        // The frame may not have its time yet.
        tracking::Observation observation{.size = step.source().size, .detections = step.detections()};
        if (const auto* others = step.attachments().find<OtherClasses>(); motion && others != nullptr)
            observation.misnamed =
                tracking::misnamed_among(*others, observation.detections, start_score, observation.size);
        std::vector<Detection> all = observation.detections;
        all.insert(all.end(), observation.misnamed.begin(), observation.misnamed.end());
        observation.appearances.resize(all.size());
        std::optional<tracking::AppearanceJob> job;
        if (!all.empty() && step.has_mapping())
            job = tracking::describe_appearances(step.backend(), step.picture(), step.mapping(), all);
        const SmallLuma gray = small_luma(step, tracking::Thumbnail::size);
        const SmallLuma finer = miniature_of(step);
        step.then([observation = std::move(observation), all = std::move(all), job, gray,
                   finer](HostStep& done) mutable {
            if (gray.levels)
                observation.thumbnail = std::make_shared<tracking::Thumbnail>(gray.levels, gray.mapping, all);
            if (finer.levels)
                observation.miniature = std::make_shared<tracking::Miniature>(finer.levels, finer.mapping);
            if (job) std::ranges::copy(job->appearances, observation.appearances.begin());
            done.attach(std::move(observation));
        });
    }

    void run(Step& step) const {
        LookAheadState known = still_valid(step);
        for (auto distance = static_cast<int>(known.after.size()); distance <= step.frames_ahead();
             ++distance) {
            auto next = std::make_shared<tracking::Tracker>(distance == 0 ? *known.before
                                                                          : *known.after.back().tracker);
            tracking::Observation timed = observed(step, distance);
            timed.time = step.ahead(distance).source().time;
            next->advance(timed, *this, frames_before_report(step));
            known.after.push_back({observed(step, distance), std::move(next)});
        }

        const std::shared_ptr<const tracking::Tracker> latest = known.after.back().tracker;
        const int64_t now = known.before->frames();
        // An input that is too short to confirm anything, such as a still, is taken at its word.
        const bool is_all = sees_the_end(step) && latest->frames() < confirm;
        if (known.after.front().tracker->follows_cut()) known.earlier.clear();
        // A quick dissolve looks like a cut at first.
        step.annotations().follows_hard_cut =
            known.after.front().tracker->follows_hard_cut() && !latest->is_dissolving(now);
        keep_tentative(step, known);
        known.earlier.push_front(std::make_shared<const std::vector<Detection>>(step.detections()));
        if (known.earlier.size() > tracking::steadiness_reach) known.earlier.pop_back();
        step.annotations().detections = latest->detections(now, *this, is_all);
        for (const Detection& detection : step.detections()) {
            if (step.keeps_details())
                step.draw({.points = latest->trail(*detection.track, now), .track = detection.track});
            known.highest_id = std::max(known.highest_id, *detection.track);
        }
        step.report("tracks", known.highest_id);

        known.before = known.after.front().tracker;
        known.after.pop_front();
        step.set_state(std::move(known));
    }

private:
    struct Advance {
        tracking::Observation input;
        std::shared_ptr<const tracking::Tracker> tracker;
    };

    /// The tracker as it was before this frame, and after each frame from this one on that it has seen.
    struct LookAheadState {
        tracking::Settings settings;
        std::shared_ptr<const tracking::Tracker> before = std::make_shared<tracking::Tracker>();
        std::deque<Advance> after;
        /// What was detected in the last frames of this shot, the latest first.
        std::deque<std::shared_ptr<const std::vector<Detection>>> earlier;
        int64_t highest_id = 0;
    };

    /// In host memory. A mosaic has none.
    struct SmallLuma {
        Picture levels;
        Mapping mapping;
    };

    static SmallLuma small_luma(const MeasureStep& step, Size size) {
        if (!step.has_mapping()) return {};
        const Picture levels = step.backend().image(size, 1, Memory::host);
        step.backend().resize(step.luma(), levels);
        return {levels, step.mapping().showing(box_of(step.size()), size)};
    }

    SmallLuma miniature_of(const MeasureStep& step) const {
        if (!motion && follow.list().empty()) return {};
        // What is followed may be as small as a number plate.
        return small_luma(step,
                          tracking::Miniature::size_for(step.size(), follow.list().empty() ? 320 : 640));
    }

    /// How many frames the tracker runs ahead of the one that is reported.
    int lead() const { return std::max({gap, 2 * confirm - 2, smooth}); }
    /// A prompt track is reported once it is confirmed, and its label is settled by then.
    int frames_before_report(const Step& step) const { return std::max(step.frames_expected(), confirm - 1); }
    static bool sees_the_end(const Step& step) { return step.frames_ahead() < step.frames_expected(); }

    static const tracking::Observation& observed(const Step& step, int distance) {
        return *step.ahead(distance).attachments.find<tracking::Observation>();
    }

    /// Without a look ahead, any detection may be the first of many.
    static bool is_steady(const Detection& detection, const Step& step, const LookAheadState& known) {
        if (step.frames_expected() < 2) return true;
        std::vector<const std::vector<Detection>*> before;
        std::vector<const std::vector<Detection>*> after;
        before.reserve(known.earlier.size());
        for (const auto& frame : known.earlier) before.push_back(frame.get());
        for (size_t i = 1; i < known.after.size() && !known.after[i].tracker->follows_cut(); ++i)
            after.push_back(&known.after[i].input.detections);
        return tracking::is_steady(detection, before, after);
    }

    /// Smoothing moves boxes and confirming drops some, and neither may uncover anyone.
    void keep_tentative(Step& step, const LookAheadState& known) const {
        const tracking::Tracker& tracker = *known.after.back().tracker;
        const int64_t now = known.before->frames();
        std::vector<Detection>& tentative = step.annotations().tentative;
        // An earlier `track` has left its own ids there.
        for (Detection& detection : tentative) detection.track.reset();
        const Advance& present = known.after.front();
        tracking::TrackerDetails details{.follows_cut = present.tracker->follows_cut(),
                                         .transition = present.tracker->transition()};
        for (size_t i = 0; i < step.detections().size(); ++i) {
            Detection detection = step.detections()[i];
            detection.track = tracker.owner_of(detection, now);
            if (detection.track)
                details.looks.push_back({*detection.track, detection.box, present.input.appearances[i]});
            const bool is_strong = detection.score >= start_score;
            detection.is_faint = !is_strong && !detection.track && is_steady(detection, step, known);
            if (is_strong || detection.is_faint)
                tentative.push_back(std::move(detection));
            else if (!detection.track)
                details.dropped.push_back(std::move(detection));
        }
        std::ranges::copy(tracker.whereabouts(now, *this, sees_the_end(step)), std::back_inserter(tentative));
        std::ranges::copy(tracker.missed(now, *this), std::back_inserter(tentative));
        step.annotations().attachments.set(std::move(details));
    }

    /// When the chain is retuned, what was worked out for later frames holds only up to the first change.
    LookAheadState still_valid(const Step& step) const {
        const auto* kept = step.state<LookAheadState>();
        LookAheadState known = kept != nullptr ? *kept : LookAheadState{};
        if (std::exchange(known.settings, *this) != static_cast<const tracking::Settings&>(*this))
            known.after.clear();
        int valid = 0;
        while (valid < std::ssize(known.after) && valid <= step.frames_ahead() &&
               known.after[valid].input == observed(step, valid))
            ++valid;
        known.after.resize(valid);
        return known;
    }
};

template const StageType& type_of<Track>();

}  // namespace framelane::stages
