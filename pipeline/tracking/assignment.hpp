#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace framelane::tracking {

using Pair = std::pair<size_t, size_t>;

/// Pairs rows with columns so that the sum of their gains is greatest. A pair needs a gain above 0.
std::vector<Pair> best_pairs(size_t rows, size_t columns, const std::function<double(size_t, size_t)>& gain);

}  // namespace framelane::tracking
