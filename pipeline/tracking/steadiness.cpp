#include "pipeline/tracking/steadiness.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::tracking {
namespace {

constexpr int steady_sightings = 3;
constexpr int longest_step = steadiness_reach / (steady_sightings - 1);

bool may_be_the_same(const Detection& one, const Detection& other, int frames_apart) {
    constexpr double most_growth = 1.6;
    const Box& a = one.box;
    const Box& b = other.box;
    const double reach = 0.5 + 0.25 * frames_apart;
    return std::abs(a.centre().x - b.centre().x) <= reach * a.width &&
           std::abs(a.centre().y - b.centre().y) <= reach * std::min(a.width, a.height) &&
           a.height < most_growth * b.height && b.height < most_growth * a.height && one.label == other.label;
}

/// Counts how often in a row it is found again, but no further than it takes.
int sightings_along(const Detection& detection, Neighbours frames) {
    const Detection* last = &detection;
    int count = 0;
    int step = 0;
    for (const std::vector<Detection>* frame : frames) {
        if (++step > longest_step || count == steady_sightings - 1) break;
        const auto again = std::ranges::find_if(
            *frame, [&](const Detection& other) { return may_be_the_same(*last, other, step); });
        if (again == frame->end()) continue;
        last = &*again;
        step = 0;
        ++count;
    }
    return count;
}

}  // namespace

bool is_steady(const Detection& detection, Neighbours before, Neighbours after) {
    return before.size() + 1 + after.size() < steady_sightings ||
           sightings_along(detection, before) + 1 + sightings_along(detection, after) >= steady_sightings;
}

}  // namespace framelane::tracking
