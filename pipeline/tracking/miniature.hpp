#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/frame/mapping.hpp"

namespace framelane::tracking {

/// A frame's luma in host memory, at a size that just shows the objects in it.
struct Miniature {
    static Size size_for(Size picture, double long_side);

    /// `gray` is in host memory, and `to_source` is its mapping.
    Miniature(ConstPixels gray, Mapping to_source);

    /// The nearest pixel stands in for those beyond the edge.
    int at(int x, int y) const {
        return levels[std::clamp(y, 0, size.height - 1) * size.width + std::clamp(x, 0, size.width - 1)];
    }

    /// Where what `box` shows lies in `other`, another frame. It should have moved by about
    /// `expected`. All is in source pixels. Nothing if no place there has that correlation with it.
    std::optional<Box> find_in(const Miniature& other, const Box& box, Point expected,
                               double least_correlation) const;

    Size size;
    Mapping mapping;
    std::vector<uint8_t> levels;
};

/// How something looked in one frame.
struct Likeness {
    std::shared_ptr<const Miniature> frame;
    Box box;
};

}  // namespace framelane::tracking
