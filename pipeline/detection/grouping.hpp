#pragma once

#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane {

enum class Grouping : uint8_t {
    nms,     ///< Keeps each box that overlaps no better kept one by more than `overlap`.
    opencv,  ///< As OpenCV's HOGDescriptor: the mean of each cluster of three or more, with its best score.
    none,
};

/// Returns the best first. Equal scores keep their order, so the result is repeatable.
std::vector<ScoredBox> group(std::vector<ScoredBox> hits, Grouping grouping, double overlap);

/// As `Grouping::nms`, but a kept box is the mean of those on the same object, weighted by their scores. That
/// places it between strides and levels. One that overlaps a better one too much, but by less than half, may
/// be someone behind: it stays, with a lower score.
std::vector<ScoredBox> suppress_and_blend(std::vector<ScoredBox> hits, double overlap);

}  // namespace framelane
