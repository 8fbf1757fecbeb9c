#pragma once

#include <vector>

#include "pipeline/detection/box.hpp"

namespace framelane {

enum class Grouping : uint8_t {
    nms,     ///< Keeps each box that overlaps no better kept one by more than `overlap`.
    opencv,  ///< As OpenCV's HOGDescriptor: the mean of each cluster of three or more, with its best score.
    none,
};

/// Returns the best first. Equal scores keep their order, so the result is repeatable.
std::vector<ScoredBox> group(std::vector<ScoredBox> hits, Grouping grouping, double overlap);

}  // namespace framelane
