#include "pipeline/evaluation/matching.hpp"

#include <numeric>

namespace framelane::evaluation {

bool is_excused(const Detection& detection, std::span<const Detection> labels) {
    return std::ranges::any_of(labels, [&](const Detection& label) {
        return !is_required(label) && intersection_over_union(label.box, detection.box) >= least_overlap;
    });
}

Tally FrameMatch::tally() const {
    return {std::ranges::count(verdicts, Verdict::right), std::ranges::count(verdicts, Verdict::wrong),
            std::ssize(missed)};
}

FrameMatch match_frame(std::span<const Detection> labels, std::span<const Detection> detections) {
    FrameMatch match{std::vector<Verdict>(detections.size())};
    for (const Detection& label : labels)
        if (is_required(label)) match.missed.push_back(label.box);
    std::vector<size_t> order(detections.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return detections[i].score; });

    for (const size_t i : order) {
        const auto overlap = [&](const Box& label) {
            return intersection_over_union(label, detections[i].box);
        };
        const auto best = std::ranges::max_element(match.missed, {}, overlap);
        if (best != match.missed.end() && overlap(*best) >= least_overlap)
            match.missed.erase(best);
        else
            match.verdicts[i] = is_excused(detections[i], labels) ? Verdict::excused : Verdict::wrong;
    }
    return match;
}

}  // namespace framelane::evaluation
