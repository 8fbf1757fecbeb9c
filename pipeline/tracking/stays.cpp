#include "pipeline/tracking/stays.hpp"

#include <utility>

namespace framelane::tracking {
namespace {

using Type = SceneEvent::Type;

/// How long a stay lasts while its track is just outside, and while it is not seen at all.
constexpr double seconds_at_border = 1, seconds_unseen = 3;
/// What stands still is more likely to be missed than to have left unseen.
constexpr double seconds_to_rest = 1, seconds_unseen_at_rest = 10;
/// As intersections over union.
constexpr double unmoved = 0.7, same_spot = 0.5;
constexpr double seconds_to_crowd = 1, seconds_to_clear = 3;
/// Sums of frames' times are not exact.
constexpr double rounding = 1e-6;

}  // namespace

SceneEvent Stays::Stay::event(Type type) const {
    return {.type = type,
            .track = track,
            .label = label,
            .seconds = type == Type::enter ? std::nullopt : std::optional(until - since)};
}

bool Stays::Stay::stands_still() const {
    return until - resting_since >= seconds_to_rest - rounding;
}

/// A track that begins where another was lost goes on with its stay. Returns null if it has none.
Stays::Stay* Stays::stay_for(const Detection& detection, std::span<const Sighting> sightings) {
    const auto own = std::ranges::find(stays_, *detection.track, &Stay::followed);
    if (own != stays_.end()) return &*own;
    Stay* best = nullptr;
    double best_overlap = same_spot;
    for (Stay& stay : stays_) {
        const double overlap = intersection_over_union(stay.box, detection.box);
        const auto is_its_track = [&](const Sighting& other) {
            return other.detection->track == stay.followed;
        };
        if (overlap <= best_overlap || stay.label != detection.label || !stay.stands_still() ||
            std::ranges::any_of(sightings, is_its_track))
            continue;
        best = &stay;
        best_overlap = overlap;
    }
    return best;
}

void Stays::advance(const SourceFrame& frame, std::span<const Sighting> sightings, double loiter,
                    std::vector<SceneEvent>& events) {
    now_ = frame.time + frame.duration;
    const auto track_of = [](const Sighting& sighting) { return *sighting.detection->track; };
    std::erase_if(stays_, [&](const Stay& stay) {
        const auto seen = std::ranges::find(sightings, stay.followed, track_of);
        const Place place = seen != sightings.end() ? seen->place : Place::inside;
        const double if_unseen = stay.stands_still() ? seconds_unseen_at_rest : seconds_unseen;
        const double patience = place == Place::at_border ? seconds_at_border : if_unseen;
        const bool has_left = place == Place::outside || frame.time - stay.until >= patience - rounding;
        if (has_left) events.push_back(stay.event(Type::leave));
        return has_left;
    });
    for (const Sighting& sighting : sightings) {
        if (sighting.place != Place::inside) continue;
        const Detection& detection = *sighting.detection;
        Stay* stay = stay_for(detection, sightings);
        if (stay == nullptr) {
            stay = &stays_.emplace_back(Stay{track_of(sighting), detection.label, frame.time});
            events.push_back(stay->event(Type::enter));
        }
        if (intersection_over_union(stay->rest, detection.box) <
            (stay->followed == detection.track ? unmoved : same_spot)) {
            stay->rest = detection.box;
            stay->resting_since = frame.time;
        }
        stay->followed = track_of(sighting);
        stay->box = detection.box;
        stay->until = now_;
        if (loiter > 0 && now_ - stay->since > loiter + rounding && !std::exchange(stay->has_loitered, true))
            events.push_back(stay->event(Type::loitering));
    }
}

std::map<std::string, int64_t> Stays::by_label() const {
    std::map<std::string, int64_t> counts;
    for (const Stay& stay : stays_) ++counts[stay.label];
    return counts;
}

std::vector<SceneEvent> Stays::closing_events() const {
    std::vector<SceneEvent> events;
    for (const Stay& stay : stays_)
        events.emplace_back(stay.event(Type::leave)).is_cut_short = stay.until == now_;
    return events;
}

bool Crowding::advance(const SourceFrame& frame, bool is_over_limit) {
    // One frame after an outage does not speak for all of that.
    const double seconds = std::min(frame.time - last_time_.value_or(frame.time - frame.duration),
                                    std::max(frame.duration, 0.5));
    last_time_ = frame.time;
    doubt_ = std::max(doubt_ + (is_over_limit != is_crowded_ ? seconds : -seconds), 0.0);
    if (doubt_ < (is_crowded_ ? seconds_to_clear : seconds_to_crowd) - rounding) return false;
    is_crowded_ = !is_crowded_;
    doubt_ = 0;
    return true;
}

}  // namespace framelane::tracking
