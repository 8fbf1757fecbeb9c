#include "pipeline/review/stops.hpp"

namespace framelane::review {

std::vector<Stop> find_stops(const Review& review, const Chain& chain) {
    std::vector<Stop> stops;
    double began = 0;
    for (const Doubt& doubt : find_doubts(review, chain)) {
        const double time = review.analysis->facts(doubt.frame).time;
        if (stops.empty() || time - began > Stop::longest + 1e-6) {
            stops.emplace_back();
            began = time;
        }
        stops.back().doubts.push_back(doubt);
    }
    return stops;
}

}  // namespace framelane::review
