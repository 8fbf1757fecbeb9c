#include "pipeline/review/strays.hpp"

namespace framelane::review {

std::vector<Detection> strays_in(const AnalysedFrame& frame) {
    std::vector<Detection> strays;
    std::ranges::copy_if(frame.tentative, std::back_inserter(strays),
                         [](const Detection& detection) { return !detection.track; });
    return strays;
}

std::vector<DetectionAt> recurrences_of(const DetectionAt& stray, const Analysis& analysis) {
    constexpr int64_t longest_gap = 8;
    constexpr double same_place = 0.4;
    std::vector<DetectionAt> all{stray};
    for (const int direction : {-1, 1})
        for (int64_t last = stray.frame, index = last + direction;
             std::abs(index - last) <= longest_gap && analysis.covers(index); index += direction) {
            const AnalysedFrame frame = analysis.frame(index);
            if (direction > 0 ? frame.follows_cut : analysis.frame(index + 1, Boxes::reported).follows_cut)
                break;
            for (const Detection& other : strays_in(frame))
                if (other.label == stray.detection.label &&
                    intersection_over_union(other.box, stray.detection.box) >= same_place) {
                    all.push_back({index, other});
                    last = index;
                }
        }
    return all;
}

}  // namespace framelane::review
