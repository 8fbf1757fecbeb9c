#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// 3x3 derivative filters. Each gives an absolute value, saturated to 255.
enum class EdgeFilter : uint8_t { sobel_magnitude, sobel_x, sobel_y, laplacian };

constexpr uint8_t no_edge = 0, weak_edge = 1, strong_edge = 255;

/// Canny's mark for a pixel with these derivatives: an edge if it is stronger than its neighbours across it.
/// `strength(x, y)` gives |dx| + |dy| at an offset, and 0 outside the picture. Ties and the limits between
/// directions fall as in OpenCV's `Canny`. It has no branches, so that it vectorises.
template <class Strength>
HOST_DEVICE uint8_t edge_mark(int dx, int dy, Strength strength, int low, int high) {
    constexpr int tan_22_5 = 13573, one = 1 << 15;
    const int run = magnitude(dx), rise = magnitude(dy) * one;
    const int sideways = greater(strength(-1, 0), strength(1, 0) - 1),
              upright = greater(strength(0, -1), strength(0, 1) - 1);
    const int falling = greater(strength(-1, -1), strength(1, 1)),
              rising = greater(strength(1, -1), strength(-1, 1));
    const int slanted = (dx ^ dy) < 0 ? rising : falling;
    const int steep = rise > run * (tan_22_5 + 2 * one) ? upright : slanted;
    const int to_beat = greater(rise < run * tan_22_5 ? sideways : steep, low), own = strength(0, 0);
    const uint8_t mark = own > high ? strong_edge : weak_edge;
    return own > to_beat ? mark : no_edge;
}

}  // namespace framelane
