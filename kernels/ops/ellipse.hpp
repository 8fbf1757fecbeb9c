#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Copies the pixels whose centres lie in the ellipse that fills `bounds`, which may overhang the views.
struct CopyEllipse {
    ConstPixels src;
    Pixels dst;
    Rect bounds;

    HOST_DEVICE void operator()(int x, int y) const {
        constexpr int64_t radius = 1 << 16;
        const int64_t across = (2 * (x - bounds.x) + 1 - bounds.width) * radius / bounds.width;
        const int64_t down = (2 * (y - bounds.y) + 1 - bounds.height) * radius / bounds.height;
        if (across * across + down * down > radius * radius) return;
        for (int c = 0; c < src.channels; ++c) dst(x, y, c) = src(x, y, c);
    }
};

}  // namespace framelane
