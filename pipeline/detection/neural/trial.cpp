#include "pipeline/detection/neural/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace framelane::neural {

std::string misbehaviour(const Family& family, std::span<const Candidate> candidates, size_t rows,
                         Size input) {
    if (candidates.size() < rows) return "some of its scores are no numbers";
    const double side = std::max(input.width, input.height);
    float wildest_score = 0;
    double extent = 0;
    size_t astray = 0;
    for (const Candidate& candidate : candidates) {
        if (family.traits.classes > 0 && candidate.label >= family.traits.classes)
            return fmt::format("it gives more classes than the {} that it names", family.traits.classes);
        wildest_score = std::max(wildest_score, std::abs(candidate.score));
        const Box box = family.box_of(candidate, input);
        extent = std::max({extent, box.right(), box.bottom()});
        const bool is_near = box.width >= 0 && box.height >= 0 && box.x > -side && box.y > -side &&
                             box.right() < 2 * side && box.bottom() < 2 * side;
        astray += is_near ? 0 : 1;
    }
    if (wildest_score > 1.01F) return fmt::format("its scores reach {:.3g}, and not only 1", wildest_score);
    // A sound network may give any box where it sees nothing, but seldom does.
    if (2 * astray > rows) return "most of its boxes lie far outside the picture";
    if (extent > 0 && extent < 3) return "its boxes are fractions of the picture, and not pixels";
    return "";
}

}  // namespace framelane::neural
