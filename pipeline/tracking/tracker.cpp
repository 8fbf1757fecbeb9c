#include "pipeline/tracking/tracker.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/detection/classes.hpp"
#include "pipeline/tracking/assignment.hpp"

namespace framelane::tracking {
namespace {

constexpr size_t most_detections = 20000;
constexpr int trail_frames = 40;

// A match's cost is its `MotionModel::surprise`, plus the change of colours times this.
constexpr double cost_of_appearance = 30;
constexpr double most_cost = 10, most_cost_if_weak = 6;
/// Or a newcomer that was seen once would take the detections of a track that is hard to predict.
constexpr double cost_if_unconfirmed = 2;
/// A detection goes rather to a track of its own class.
constexpr double cost_of_other_label = 1.5;

/// Whether a detector may have meant one thing by both. A face and its person are always two.
bool may_be_confused(const std::string& label, const Box& expected, const Detection& detection) {
    if (is_vehicle(label) && is_vehicle(detection.label)) return true;
    constexpr double same_place = 0.6;
    return !is_same_name(label, "face") && !is_same_name(detection.label, "face") &&
           intersection_over_union(expected, detection.box) > same_place;
}

}  // namespace

void Tracker::grow_older(double time, const Settings& settings, int lead) {
    // Pictures of a sequence claim a rate that says nothing about how far things move, hence the lower bound.
    constexpr double shortest_step = 1.0 / 15;
    const double seconds = std::max(time - std::exchange(time_, time), shortest_step);
    const int64_t oldest_asked = frames_ - lead - std::max(settings.smooth, trail_frames);
    for (Track& track : tracks_) {
        const int64_t missed = frames_ - 1 - track.sightings.back().frame;
        const bool is_stale =
            track.id == 0 ? missed > 1 || frames_ - track.sightings.front().frame > 2 * settings.confirm - 2
                          : missed > settings.gap && time - track.seen_at > settings.patience;
        track.is_over |= is_stale;
        track.motion.predict(seconds);
        while (track.sightings.size() > 1 && track.sightings[1].frame <= oldest_asked)
            track.sightings.erase(track.sightings.begin());
    }
    std::erase_if(tracks_, [&](const Track& track) {
        return track.is_over && (track.id == 0 || track.sightings.back().frame < frames_ - lead);
    });
}

void Tracker::follow_camera(const Observation& observation) {
    const CameraMove move = camera_.follow(observation.thumbnail);
    transition_ = transitions_.advance(observation.thumbnail, observation.time, move.is_cut);
    const bool is_new_dissolve = transition_ && transition_->kind == Transition::Kind::dissolve &&
                                 frames_ - transition_->frames >= shot_start_;
    // Places in a picture of another size are other places.
    const bool is_resized = std::exchange(size_, observation.size) != observation.size && frames_ > 0;
    follows_cut_ = move.is_cut || is_new_dissolve || is_resized;
    if (follows_cut_) shot_start_ = frames_;
    for (Track& track : tracks_) {
        track.motion.shift(move.shift);
        track.is_over |= follows_cut_;
    }
}

double Tracker::gain_of_step(const Track& track, const Detection& detection, bool is_strong) const {
    const std::string& label = track.labels.winner();
    if (track.is_over || track.sightings.back().frame == frames_) return 0;
    if (!track.labels.contains(detection.label) && !may_be_confused(label, track.motion.box(), detection))
        return 0;
    return (is_strong ? most_cost : most_cost_if_weak) - (track.id == 0 ? cost_if_unconfirmed : 0) -
           (label == detection.label ? 0 : cost_of_other_label) - track.motion.surprise(detection.box);
}

/// What was first seen a frame ago may be fast. It can then be wherever its box still meets the earlier one.
double Tracker::gain_of_leap(const Track& track, const Detection& detection) const {
    constexpr double longest_leap = 0.9, most_growth = 0.3;
    const std::string& label = track.labels.winner();
    if (track.is_over || track.sightings.size() > 1 || track.sightings.back().frame != frames_ - 1) return 0;
    if (label != detection.label && (!is_vehicle(label) || !is_vehicle(detection.label))) return 0;
    const Box from = track.motion.box();
    const Box& to = detection.box;
    if (std::abs(std::log(to.height / from.height)) > most_growth) return 0;
    const double leap = std::hypot((to.centre().x - from.centre().x) / std::max(to.width, from.width),
                                   (to.centre().y - from.centre().y) / std::max(to.height, from.height));
    return most_cost * (1 - leap * leap / (longest_leap * longest_leap));
}

void Tracker::add_sighting(Track& track, const Detection& detection, const Appearance& appearance,
                           const Settings& settings, int lead) {
    track.sightings.push_back({frames_, detection.box, detection.score, detection.own_fields});
    track.labels.add(detection.label, frames_ - track.sightings.front().frame > lead);
    track.seen_at = time_;
    if (detection.score < settings.start_score) return;
    // The first few count alike; after that it changes slowly, so that passing behind something does little.
    const int share = std::min(++track.strong_sightings, 8);
    for (size_t i = 0; i < appearance.size(); ++i)
        track.appearance[i] = (track.appearance[i] * (share - 1) + appearance[i] + share / 2) / share;
    if (track.id == 0 && track.strong_sightings >= settings.confirm) track.id = ++last_id_;
}

void Tracker::advance(const Observation& observation, const Settings& settings, int lead) {
    const std::vector<Detection>& found = observation.detections;
    if (found.size() > most_detections)
        throw Error(
            fmt::format("{} detections in one frame, and the limit is {}; raise the detector's threshold",
                        found.size(), most_detections));
    grow_older(observation.time, settings, lead);
    follow_camera(observation);

    // Strong detections choose first, and weak ones get the tracks that are left (Zhang et al.'s ByteTrack).
    enum class Round : uint8_t { strong, leaps, weak };
    std::vector<bool> is_taken(found.size());
    const auto is_strong = [&](size_t i) { return found[i].score >= settings.start_score; };
    for (const Round round : {Round::strong, Round::leaps, Round::weak}) {
        const auto gain = [&](size_t i, size_t t) {
            if (is_taken[i] || is_strong(i) == (round == Round::weak)) return 0.0;
            const Track& track = tracks_[t];
            const double by_motion = round == Round::leaps ? gain_of_leap(track, found[i])
                                                           : gain_of_step(track, found[i], is_strong(i));
            if (by_motion <= 0) return 0.0;
            return by_motion - settings.appearance * cost_of_appearance *
                                   difference(observation.appearances[i], track.appearance);
        };
        for (const auto& [i, t] : best_pairs(found.size(), tracks_.size(), gain)) {
            is_taken[i] = true;
            if (round == Round::leaps)
                tracks_[t].motion.leap_to(found[i].box);
            else
                tracks_[t].motion.correct(found[i].box);
            add_sighting(tracks_[t], found[i], observation.appearances[i], settings, lead);
        }
    }
    for (size_t i = 0; i < found.size(); ++i) {
        if (is_taken[i] || !is_strong(i)) continue;
        tracks_.push_back({.motion = MotionModel(found[i].box), .shot_start = shot_start_});
        add_sighting(tracks_.back(), found[i], observation.appearances[i], settings, lead);
    }
    ++frames_;
}

std::optional<Detection> Tracker::Track::at(int64_t frame, int longest_gap) const {
    const auto next = std::ranges::lower_bound(sightings, frame, {}, &Sighting::frame);
    if (next == sightings.end()) return std::nullopt;
    if (next->frame == frame)
        return Detection{.box = next->box, .score = next->score, .own_fields = next->own_fields};
    if (next == sightings.begin() || next->frame - next[-1].frame - 1 > longest_gap) return std::nullopt;
    const double share =
        static_cast<double>(frame - next[-1].frame) / static_cast<double>(next->frame - next[-1].frame);
    return Detection{.box = mixed(next[-1].box, next->box, share),
                     .score = std::min(next[-1].score, next->score),
                     .interpolated = true};
}

std::vector<Detection> Tracker::detections(int64_t frame, const Settings& settings,
                                           bool with_unconfirmed) const {
    std::vector<Detection> found;
    int64_t spare_id = last_id_;
    for (const Track& track : tracks_) {
        const int64_t id = track.id == 0 && with_unconfirmed ? ++spare_id : track.id;
        std::optional<Detection> now = id == 0 ? std::nullopt : track.at(frame, settings.gap);
        if (!now) continue;
        // Only pairs from either side, so that steady motion is not displaced.
        for (int reach = 1; reach <= settings.smooth; ++reach) {
            const auto before = track.at(frame - reach, settings.gap),
                       after = track.at(frame + reach, settings.gap);
            if (!before || !after) break;
            now->box = mixed(now->box, mixed(before->box, after->box, 0.5), 2.0 / (2 * reach + 1));
        }
        now->label = track.labels.winner();
        now->track = id;
        found.push_back(std::move(*now));
    }
    std::ranges::stable_sort(found, std::greater{}, &Detection::score);
    return found;
}

Detection Tracker::Track::extrapolated(int64_t frame) const {
    const size_t reach = std::min<size_t>(sightings.size() - 1, 5);
    const bool is_before = frame < sightings.front().frame;
    const Sighting& outer = is_before ? sightings.front() : sightings.back();
    const Sighting& inner = sightings[is_before ? reach : sightings.size() - 1 - reach];
    const double share = reach == 0 ? 0
                                    : static_cast<double>(frame - inner.frame) /
                                          static_cast<double>(outer.frame - inner.frame);
    const Box moved =
        box_around(mixed(inner.box, outer.box, share).centre(), outer.box.width, outer.box.height);
    return {.box = hull(outer.box, moved), .score = outer.score, .interpolated = true};
}

std::vector<Detection> Tracker::whereabouts(int64_t frame, const Settings& settings, bool has_ended) const {
    std::vector<Detection> found;
    for (const Track& track : tracks_) {
        if (track.id == 0) continue;
        const int64_t first = track.sightings.front().frame;
        const int64_t last = track.sightings.back().frame;
        const bool is_in_opening_gap =
            frame < first && frame >= track.shot_start && first - track.shot_start <= settings.gap;
        const bool is_in_closing_gap = has_ended && track.shot_start == shot_start_ && frame > last &&
                                       frames_ - 1 - last <= settings.gap;
        std::optional<Detection> now = is_in_opening_gap || is_in_closing_gap ? track.extrapolated(frame)
                                                                              : track.at(frame, settings.gap);
        if (!now || (!now->interpolated && now->score >= settings.start_score)) continue;
        now->label = track.labels.winner();
        now->track = track.id;
        found.push_back(std::move(*now));
    }
    return found;
}

std::optional<int64_t> Tracker::owner_of(const Detection& detection, int64_t frame) const {
    for (const Track& track : tracks_) {
        const auto sighting = std::ranges::lower_bound(track.sightings, frame, {}, &Sighting::frame);
        if (track.id != 0 && sighting != track.sightings.end() && sighting->frame == frame &&
            sighting->box == detection.box && sighting->score == detection.score &&
            track.labels.contains(detection.label))
            return track.id;
    }
    return std::nullopt;
}

std::vector<Point> Tracker::trail(int64_t id, int64_t frame) const {
    std::vector<Point> points;
    if (const auto track = std::ranges::find(tracks_, id, &Track::id); track != tracks_.end())
        for (const Sighting& sighting : track->sightings)
            if (sighting.frame <= frame) points.push_back({sighting.box.centre().x, sighting.box.bottom()});
    return points;
}

}  // namespace framelane::tracking
