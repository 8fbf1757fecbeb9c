#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// A box, or the ellipse that fills it. It may overhang the picture.
struct Region {
    Rect bounds;
    bool is_ellipse = false;

    /// Whether it holds the centre of a pixel that lies within its bounds.
    HOST_DEVICE bool holds(int x, int y) const {
        if (!is_ellipse) return true;
        constexpr int64_t radius = 1 << 16;
        const int64_t across = (2 * (x - bounds.x) + 1 - bounds.width) * radius / bounds.width;
        const int64_t down = (2 * (y - bounds.y) + 1 - bounds.height) * radius / bounds.height;
        return across * across + down * down <= radius * radius;
    }
};

}  // namespace framelane
