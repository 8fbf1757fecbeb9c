// The connected parts of a mask.
#pragma once

#include <compare>

#include "kernels/image.hpp"

namespace framelane {

/// Pixels from this level on belong to a mask, so one that was blurred or compressed keeps its shape.
constexpr uint8_t least_mask_level = 128;

/// Pixels that touch by a side or a corner. `right` and `bottom` lie just beyond them.
struct Component {
    int top = 0, left = 0, bottom = 0, right = 0;
    int area = 0;

    auto operator<=>(const Component&) const = default;
};

/// How many a mask can hold. No two share a square of 2x2 pixels.
constexpr int64_t most_components(Size mask, int min_area) {
    return lesser(int64_t{ceil_div(mask.width, 2)} * ceil_div(mask.height, 2), mask.area() / min_area + 1);
}

}  // namespace framelane
