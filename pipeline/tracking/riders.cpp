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
        // A ride ends when the two are seen apart.
        std::erase_if(rides_, [&](const Ride& ride) {
            const auto cycle = std::ranges::find(detections, ride.cycle, &Detection::track);
            return ride.person == person.track && cycle != detections.end() &&
                   seat_overlap(person.box, cycle->box) == 0;
        });
        bool is_seated = false;
        for (Ride& ride : rides_) {
            const auto cycle = std::ranges::find(detections, ride.cycle, &Detection::track);
            if (ride.person != person.track || cycle == detections.end()) continue;
            const Point walked = step_from(ride.person_start, person.box);
            const Point rolled = step_from(ride.cycle_start, cycle->box);
            const double way = std::hypot(rolled.x, rolled.y);
            ride.is_sure |= way > std::min(cycle->box.width, cycle->box.height) / 4 &&
                            std::hypot(walked.x - rolled.x, walked.y - rolled.y) < way / 2;
            ride.seen_at = time;
            is_seated |= ride.is_sure;
        }
        const Detection* cycle = is_seated ? nullptr : cycle_under(person.box, detections);
        if (cycle != nullptr && std::ranges::none_of(rides_, [&](const Ride& ride) {
                return ride.person == person.track && ride.cycle == cycle->track;
            }))
            rides_.push_back(
                {*person.track, *cycle->track, cycle->label, person.box.centre(), cycle->box.centre(), time});
    }
}

std::vector<int64_t> Riders::companions_of(int64_t track) const {
    std::vector<int64_t> cycles{track};
    for (const Ride& ride : rides_)
        if (ride.is_sure && ride.person == track) cycles.push_back(ride.cycle);
    std::vector<int64_t> companions = cycles;
    for (const Ride& ride : rides_)
        if (ride.is_sure && std::ranges::count(cycles, ride.cycle) > 0) companions.push_back(ride.person);
    std::erase(companions, track);
    return companions;
}

const std::string& Riders::label_of(const Detection& detection) const {
    const auto ride = std::ranges::find_if(
        rides_, [&](const Ride& each) { return each.is_sure && each.person == detection.track; });
    return ride != rides_.end() ? ride->label : detection.label;
}

}  // namespace framelane::tracking
