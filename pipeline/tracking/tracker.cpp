// Detections are paired with tracks by the Hungarian method, on a Kalman filter's prediction and the
// distance between mean colours. Two thumbnails tell how far the camera has panned, or that there was a cut.
//
// Before a fixed camera, a weak or misnamed detection that moves counts like a strong one, and a track
// without any goes on where its pixels have gone. Traces are apart from the tracks, and only add to what is
// hidden.
#include "pipeline/tracking/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// In lengths of the box, so that it still meets the earlier one.
constexpr double usual_leap = 0.9;

/// Whether a detector may have meant one thing by both. A face and its person are always two, as are a cycle
/// and its rider.
bool may_be_confused(const std::string& label, const Box& expected, const Detection& detection) {
    if (are_kindred(label, detection.label)) return true;
    if (is_plate(label) || is_plate(detection.label)) return false;
    if (!detection.label.empty() && is_cycle(label) != is_cycle(detection.label)) return false;
    constexpr double same_place = 0.6;
    return !is_same_name(label, "face") && !is_same_name(detection.label, "face") &&
           intersection_over_union(expected, detection.box) > same_place;
}

}  // namespace

void Tracker::grow_older(double time, const Settings& settings, int lead) {
    // Pictures of a sequence claim a rate that says nothing about how far things move, hence the lower bound.
    constexpr double shortest_step = 1.0 / 15;
    step_ = std::max(time - std::exchange(time_, time), shortest_step);
    const int64_t oldest_asked = frames_ - lead - std::max(settings.smooth, trail_frames);
    for (Track& track : tracks_) {
        const int64_t missed = frames_ - 1 - track.sightings.back().frame;
        const bool is_stale =
            track.id == 0 ? missed > 1 || frames_ - track.sightings.front().frame > 2 * settings.confirm - 2
                          : missed > settings.gap && time - track.seen_at > settings.patience;
        track.is_over |= is_stale;
        track.motion.predict(step_);
        while (track.sightings.size() > 1 && track.sightings[1].frame <= oldest_asked)
            track.sightings.erase(track.sightings.begin());
        track.plates.forget_before(oldest_asked);
    }
    std::erase_if(tracks_, [&](const Track& track) {
        const int64_t last = std::max(track.sightings.back().frame, track.dissolve.last);
        return track.is_over && (track.id == 0 || last < frames_ - lead);
    });
}

Point Tracker::follow_camera(const Observation& observation) {
    const CameraMove move = camera_.follow(observation.thumbnail);
    transition_ = transitions_.advance(observation.thumbnail, observation.time, move.is_cut);
    const bool is_new_dissolve = transition_ && transition_->kind == Transition::Kind::dissolve &&
                                 frames_ - transition_->frames >= shot_start_;
    // Places in a picture of another size are other places.
    const bool is_resized = std::exchange(size_, observation.size) != observation.size && frames_ > 0;
    follows_cut_ = move.is_cut || is_new_dissolve || is_resized;
    follows_hard_cut_ = move.is_hard_cut;
    if (follows_cut_) shot_start_ = frames_;
    // A dissolve is found by its middle, where it shows most.
    const bool dissolves = transition_ && transition_->kind == Transition::Kind::dissolve &&
                           frames_ - transition_->frames > dissolve_.last;
    if (dissolves) dissolve_ = {frames_ - transition_->frames, frames_ + transition_->frames / 2};
    for (Track& track : tracks_) {
        if (dissolves && dissolve_.contains(track.sightings.back().frame)) track.dissolve = dissolve_;
        track.motion.shift(move.shift);
        track.is_over |= follows_cut_;
    }
    return move.shift;
}

double Tracker::gain_of_step(const Track& track, const Detection& detection, bool is_strong) const {
    const std::string& label = track.labels.winner();
    if (track.is_over || track.sightings.back().frame == frames_) return 0;
    if (!track.labels.contains(detection.label) && !may_be_confused(label, track.motion.box(), detection))
        return 0;
    return (is_strong ? most_cost : most_cost_if_weak) - (track.id == 0 ? cost_if_unconfirmed : 0) -
           (label == detection.label ? 0 : cost_of_other_label) - track.motion.surprise(detection.box);
}

/// What was first seen a frame ago may be fast, so it can be anywhere within `longest_leap` lengths of its
/// box.
double Tracker::gain_of_leap(const Track& track, const Detection& detection, double longest_leap) const {
    const double most_growth = longest_leap / 3;
    const std::string& label = track.labels.winner();
    if (track.is_over || track.sightings.size() > 1 || track.sightings.back().frame != frames_ - 1) return 0;
    if (!are_kindred(label, detection.label)) return 0;
    const Box from = track.motion.box();
    const Box& to = detection.box;
    if (std::abs(std::log(to.height / from.height)) > most_growth) return 0;
    const double leap = std::hypot((to.centre().x - from.centre().x) / std::max(to.width, from.width),
                                   (to.centre().y - from.centre().y) / std::max(to.height, from.height));
    return most_cost * (1 - leap * leap / (longest_leap * longest_leap));
}

/// The last resort. Near the camera, or at a low rate, place, size and colours change a lot from frame to
/// frame.
double Tracker::gain_of_overlap(const Track& track, const Detection& detection) const {
    constexpr double least_overlap = 0.15, lengths_a_second = 8, most_lengths = 1.5;
    // The best of leaps is worth as much as a fair overlap.
    constexpr double worth_of_leap = 0.3 / most_cost;
    const Sighting& last = track.sightings.back();
    if (track.is_over || last.frame == frames_ || last.frame < frames_ - 2) return 0;
    if (!detection.label.empty() && !are_kindred(track.labels.winner(), detection.label)) return 0;
    return std::max(
        intersection_over_union(track.motion.box(), detection.box) - least_overlap,
        worth_of_leap * gain_of_leap(track, detection, std::min(lengths_a_second * step_, most_lengths)));
}

double Tracker::gain_in(Round round, const Track& track, const Candidate& candidate,
                        const Settings& settings) const {
    const Detection& detection = *candidate.detection;
    const bool is_for_strong = round != Round::weak && round != Round::weak_overlaps;
    if (candidate.is_taken || candidate.is_strong != is_for_strong) return 0;
    if (round == Round::overlaps || round == Round::weak_overlaps) {
        if (!candidate.is_strong && !candidate.moves) return 0;
        const double gain = gain_of_overlap(track, detection);
        return gain > 0 && (candidate.is_strong || !is_taken_place(detection.box)) ? gain : 0;
    }
    const double by_motion = round == Round::leaps ? gain_of_leap(track, detection, usual_leap)
                                                   : gain_of_step(track, detection, candidate.is_strong);
    if (by_motion <= 0) return 0;
    return by_motion -
           settings.appearance * cost_of_appearance * difference(*candidate.appearance, track.appearance);
}

bool Tracker::is_taken_place(const Box& box) const {
    constexpr double same_place = 0.4;
    return std::ranges::any_of(tracks_, [&](const Track& track) {
        const Sighting& last = track.sightings.back();
        return last.frame == frames_ && intersection(last.box, box).area() > same_place * box.area();
    });
}

std::vector<Tracker::Candidate> Tracker::candidates_in(const Observation& observation,
                                                       const Settings& settings) const {
    std::vector<Candidate> candidates;
    candidates.reserve(observation.appearances.size());
    auto appearance = observation.appearances.begin();
    for (const Detection& detection : observation.detections)
        candidates.push_back({&detection, &*appearance++, detection.score >= settings.start_score,
                              movement_.moves(detection.box)});
    for (const Detection& detection : observation.misnamed) {
        const bool is_strong = !detection.label.empty() && detection.score >= settings.start_score;
        if (movement_.moves(detection.box)) candidates.push_back({&detection, &*appearance, is_strong, true});
        ++appearance;
    }
    return candidates;
}

void Tracker::add_sighting(Track& track, const Candidate& candidate, const Observation& observation,
                           const Settings& settings, int lead) {
    const Detection& detection = *candidate.detection;
    const Appearance& appearance = *candidate.appearance;
    // That something moves there makes up for a weak score.
    const bool confirms = candidate.is_strong || (candidate.moves && !is_taken_place(detection.box));
    track.sightings.push_back({frames_, detection.box, detection.score, detection.own_fields});
    if (!detection.label.empty())
        track.labels.add(detection.label, frames_ - track.sightings.front().frame > lead);
    track.seen_at = time_;
    if (dissolve_.contains(frames_)) track.dissolve = dissolve_;
    track.likeness = {observation.miniature, detection.box};
    if (!confirms) return;
    // The first few count alike; after that it changes slowly, so that passing behind something does little.
    const int share = std::min(++track.strong_sightings, 8);
    for (size_t i = 0; i < appearance.size(); ++i)
        track.appearance[i] = (track.appearance[i] * (share - 1) + appearance[i] + share / 2) / share;
    if (track.id == 0 && track.strong_sightings >= settings.confirm) track.id = ++last_id_;
}

void Tracker::carry_by_motion(const Settings& settings) {
    for (Track& track : tracks_) {
        const Sighting& last = track.sightings.back();
        if (track.is_over || last.frame != frames_ - 1 || time_ - track.seen_at > settings.patience) continue;
        const std::optional<Box> box = movement_.find(track.likeness, track.motion.box());
        if (!box || is_taken_place(*box)) continue;
        track.motion.correct(*box);
        track.sightings.push_back({.frame = frames_, .box = *box, .score = last.score, .is_by_motion = true});
    }
}

void Tracker::follow_by_pixels(const Observation& observation, Point camera_shift, const Settings& settings,
                               int lead) {
    const bool follows = !settings.follow.list().empty();
    Traces::Input input{frames_, time_, follows ? observation.miniature : nullptr, camera_shift,
                        follows_cut_};
    for (const Detection& detection : observation.detections) {
        if (!follows) break;
        if (settings.follow.admits(detection.label) && detection.score >= settings.start_score)
            input.wanted.push_back(detection);
        else if (bears_plates(detection.label))
            input.bearers.push_back(detection.box);
    }
    traces_.advance(input, lead, settings.patience);
}

void Tracker::note_plates() {
    // Where boxes overlap, the plate is that of the vehicle in front, which reaches further down. A train's
    // box may be the whole road.
    const auto claim_of = [](const Track& track) {
        return std::pair(!is_same_name(track.labels.winner(), "train"), track.sightings.back().box.bottom());
    };
    for (const Track& plate : tracks_) {
        const Sighting& seen = plate.sightings.back();
        if (seen.frame != frames_ || !is_plate(plate.labels.winner())) continue;
        Track* bearer = nullptr;
        for (Track& track : tracks_) {
            const Sighting& last = track.sightings.back();
            if (last.frame == frames_ && last.box.contains(seen.box.centre()) &&
                last.box.area() > seen.box.area() && bears_plates(track.labels.winner()) &&
                (bearer == nullptr || claim_of(track) > claim_of(*bearer)))
                bearer = &track;
        }
        if (bearer == nullptr) continue;
        const auto id = plate.id != 0 ? std::optional(plate.id) : std::nullopt;
        bearer->plates.add({frames_,
                            bearer->sightings.back().box,
                            {seen.box, seen.score, plate.labels.winner(), id, true},
                            traces_.id_at(seen.box, frames_)},
                           size_);
    }
}

void Tracker::advance(const Observation& observation, const Settings& settings, int lead) {
    if (observation.detections.size() > most_detections)
        throw Error(
            fmt::format("{} detections in one frame, and the limit is {}; raise the detector's threshold",
                        observation.detections.size(), most_detections));
    grow_older(observation.time, settings, lead);
    const Point camera_shift = follow_camera(observation);
    if (settings.motion) {
        std::vector<Detection> occupied = observation.detections;
        occupied.insert(occupied.end(), observation.misnamed.begin(), observation.misnamed.end());
        movement_.advance(observation.miniature, observation.time, occupied);
    } else {
        movement_ = {};
    }

    // Strong detections choose first, and weak ones get the tracks that are left (Zhang et al.'s ByteTrack).
    std::vector<Candidate> found = candidates_in(observation, settings);
    for (const Round round :
         {Round::strong, Round::leaps, Round::overlaps, Round::weak, Round::weak_overlaps}) {
        if (!settings.motion && (round == Round::overlaps || round == Round::weak_overlaps)) continue;
        const auto gain = [&](size_t i, size_t t) { return gain_in(round, tracks_[t], found[i], settings); };
        for (const auto& [i, t] : best_pairs(found.size(), tracks_.size(), gain)) {
            found[i].is_taken = true;
            if (round == Round::leaps || (round == Round::overlaps && tracks_[t].sightings.size() == 1))
                tracks_[t].motion.leap_to(found[i].detection->box);
            else
                tracks_[t].motion.correct(found[i].detection->box);
            add_sighting(tracks_[t], found[i], observation, settings, lead);
        }
    }
    for (const Candidate& candidate : found) {
        if (candidate.is_taken || !candidate.is_strong) continue;
        tracks_.push_back({.motion = MotionModel(candidate.detection->box), .shot_start = shot_start_});
        add_sighting(tracks_.back(), candidate, observation, settings, lead);
    }
    if (settings.motion) carry_by_motion(settings);
    follow_by_pixels(observation, camera_shift, settings, lead);
    note_plates();
    ++frames_;
}

}  // namespace framelane::tracking
