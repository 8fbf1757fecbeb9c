#include "pipeline/evaluation/matching.hpp"

#include <numeric>

#include "pipeline/labels/label_classes.hpp"

namespace framelane::evaluation {

double overlap_of(const Detection& label, const Detection& detection) {
    if (!labels::can_match(label.label, detection.label)) return 0;
    if (label.is_crowd) return intersection(label.box, detection.box).area() / detection.box.area();
    return intersection_over_union(label.box, detection.box);
}

bool is_excused(const Detection& detection, std::span<const Detection> labels) {
    return std::ranges::any_of(labels, [&](const Detection& label) {
        return !is_required(label) && overlap_of(label, detection) >= least_overlap;
    });
}

Tally FrameMatch::tally() const {
    return {std::ranges::count(verdicts, Verdict::right), std::ranges::count(verdicts, Verdict::wrong),
            std::ssize(missed)};
}

FrameMatch match_frame(std::span<const Detection> labels, std::span<const Detection> detections) {
    FrameMatch match{std::vector<Verdict>(detections.size()),
                     std::vector<const Detection*>(detections.size())};
    std::vector<const Detection*> free;
    for (const Detection& label : labels)
        if (is_required(label)) free.push_back(&label);
    std::vector<size_t> order(detections.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return detections[i].score; });

    for (const size_t i : order) {
        const auto overlap = [&](const Detection* label) { return overlap_of(*label, detections[i]); };
        const auto best = std::ranges::max_element(free, {}, overlap);
        if (best != free.end() && overlap(*best) >= least_overlap) {
            match.partners[i] = *best;
            free.erase(best);
        } else {
            match.verdicts[i] = is_excused(detections[i], labels) ? Verdict::excused : Verdict::wrong;
        }
    }
    for (const Detection* label : free) match.missed.push_back(label->box);
    return match;
}

}  // namespace framelane::evaluation
