#pragma once

#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::neural {

/// Boxes that overlap this much are one object, even from a network that needs no suppression.
constexpr double same_object = 0.7;

/// Keeps each detection that no better one of its class overlaps by more than `overlap`. Kindred classes
/// count as one. Returns the best first, and equal scores keep their order.
std::vector<Detection> suppress_by_class(std::vector<Detection> found, double overlap);

}  // namespace framelane::neural
