#include "pipeline/detection/neural/suppression.hpp"

#include <algorithm>
#include <map>

#include "pipeline/detection/classes.hpp"

namespace framelane::neural {

std::vector<Detection> suppress_by_class(std::vector<Detection> found, double overlap) {
    std::ranges::stable_sort(found, std::greater{}, &Detection::score);
    std::vector<Detection> kept;
    // A crowd has thousands, so each is compared only with those near it.
    std::multimap<double, size_t> kept_by_left;
    double widest = 0;
    for (Detection& detection : found) {
        const auto suppresses = [&](const auto& entry) {
            const Detection& better = kept[entry.second];
            const double shared = intersection_over_union(better.box, detection.box);
            if (shared <= std::min(overlap, same_object)) return false;
            if (better.label == detection.label) return shared > overlap;
            return are_kindred(better.label, detection.label);
        };
        const Box& box = detection.box;
        const double reach =
            overlap > 0 ? std::min(widest, box.width / std::min(overlap, same_object)) : widest;
        if (box.width > 0 && std::any_of(kept_by_left.lower_bound(box.x - reach),
                                         kept_by_left.upper_bound(box.right()), suppresses))
            continue;
        widest = std::max(widest, box.width);
        kept_by_left.emplace(box.x, kept.size());
        kept.push_back(std::move(detection));
    }
    return kept;
}

}  // namespace framelane::neural
