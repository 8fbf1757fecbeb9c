#include "pipeline/tracking/riders.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/detection/classes.hpp"

namespace framelane::tracking {
namespace {

/// The share of the smaller box that lies in the other, or 0 if the person is beside, before or below it.
double seat_overlap(const Box& person, const Box& cycle) {
    const bool is_seated =
        std::abs(person.centre().x - cycle.centre().x) < std::max(person.width, cycle.width) / 2 &&
        person.centre().y < cycle.bottom() && person.bottom() < cycle.bottom() + cycle.height / 2 &&
        person.height > cycle.height / 2;
    return is_seated ? intersection(person, cycle).area() / std::min(person.area(), cycle.area()) : 0;
}

const Detection* cycle_under(const Box& person, std::span<const Detection> detections) {
    const Detection* best = nullptr;
    double most = 0.2;
    for (const Detection& other : detections) {
        if (!is_cycle(other.label)) continue;
        if (const double overlap = seat_overlap(person, other.box); overlap > most) {
            most = overlap;
            best = &other;
        }
    }
    return best;
}

Point step_from(Point start, const Box& now) {
    return {now.centre().x - start.x, now.centre().y - start.y};
}

}  // namespace

void Riders::advance(std::span<const Detection> detections, double time) {
    // A cycle is missed more often than its rider.
    constexpr double longest_absence = 3;
    std::erase_if(rides_, [&](const Ride& ride) { return time - ride.seen_at > longest_absence; });
    if (std::ranges::none_of(detections, is_cycle, &Detection::label)) return;

    for (const Detection& person : detections) {
        if (!is_same_class(person.label, "person")) continue;
        auto ride = std::ranges::find(rides_, person.track, &Ride::person);
        auto own = ride == rides_.end() ? detections.end()
                                        : std::ranges::find(detections, ride->cycle, &Detection::track);
        if (own != detections.end() && seat_overlap(person.box, own->box) == 0) {
            rides_.erase(ride);
        } else if (own != detections.end()) {
            const Point walked = step_from(ride->person_start, person.box);
            const Point rolled = step_from(ride->cycle_start, own->box);
            const double way = std::hypot(rolled.x, rolled.y);
            ride->is_sure |= way > std::min(own->box.width, own->box.height) / 4 &&
                             std::hypot(walked.x - rolled.x, walked.y - rolled.y) < way / 2;
            ride->seen_at = time;
        } else if (const Detection* cycle = cycle_under(person.box, detections)) {
            const Ride begun{*person.track,
                             *cycle->track,
                             cycle->label,
                             person.box.centre(),
                             cycle->box.centre(),
                             time,
                             ride != rides_.end() && ride->is_sure};
            if (ride == rides_.end())
                rides_.push_back(begun);
            else
                *ride = begun;
        }
    }
}

const Riders::Ride* Riders::ride_of(int64_t person) const {
    const auto ride = std::ranges::find(rides_, person, &Ride::person);
    return ride != rides_.end() && ride->is_sure ? &*ride : nullptr;
}

std::vector<int64_t> Riders::companions_of(int64_t track) const {
    const Ride* own = ride_of(track);
    const int64_t cycle = own != nullptr ? own->cycle : track;
    std::vector<int64_t> companions;
    if (own != nullptr) companions.push_back(cycle);
    for (const Ride& ride : rides_)
        if (ride.is_sure && ride.cycle == cycle && ride.person != track) companions.push_back(ride.person);
    return companions;
}

const std::string& Riders::label_of(const Detection& detection) const {
    const Ride* ride = ride_of(*detection.track);
    return ride != nullptr ? ride->label : detection.label;
}

}  // namespace framelane::tracking
