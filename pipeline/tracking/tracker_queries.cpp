// What the tracker says of an earlier frame. tracker.cpp links the detections.
#include <algorithm>

#include "pipeline/tracking/tracker.hpp"

namespace framelane::tracking {

std::optional<Detection> Tracker::Track::at(int64_t frame, int longest_gap) const {
    const auto next = std::ranges::lower_bound(sightings, frame, {}, &Sighting::frame);
    if (next == sightings.end()) return std::nullopt;
    if (next->frame == frame)
        return Detection{.box = next->box,
                         .score = next->score,
                         .interpolated = next->is_by_motion,
                         .own_fields = next->own_fields};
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
        if (is_in_opening_gap || is_in_closing_gap) {
            // A trace knows better than a guess at a steady speed.
            const Sighting& nearest = is_in_opening_gap ? track.sightings.front() : track.sightings.back();
            const int64_t trace = traces_.id_at(nearest.box, nearest.frame);
            if (traces_.box_of(trace, frame) || traces_.is_out_of_view(trace, frame)) continue;
        }
        const bool is_fading = track.dissolve.contains(frame) && (frame < first || frame > last);
        std::optional<Detection> now =
            is_in_opening_gap || is_in_closing_gap || is_fading
                ? track.extrapolated(std::clamp(frame, first - 1 - settings.gap, last + 1 + settings.gap))
                : track.at(frame, settings.gap);
        if (!now || (!now->interpolated && now->score >= settings.start_score)) continue;
        now->label = track.labels.winner();
        now->track = track.id;
        found.push_back(std::move(*now));
    }
    return found;
}

std::vector<Detection> Tracker::missed(int64_t frame, const Settings& settings) const {
    std::vector<Detection> found = traces_.missed(frame);
    for (const Track& track : tracks_) {
        const std::optional<Detection> vehicle =
            track.plates.empty() ? std::nullopt : track.at(frame, settings.gap);
        if (vehicle)
            std::ranges::move(track.plates.missed(frame, vehicle->box, size_, traces_),
                              std::back_inserter(found));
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
