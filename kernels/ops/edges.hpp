#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// 3x3 derivative filters. Each gives an absolute value, saturated to 255.
enum class EdgeFilter : uint8_t { sobel_magnitude, sobel_x, sobel_y, laplacian };

struct Gradient {
    int16_t dx, dy;

    HOST_DEVICE int strength() const { return magnitude(dx) + magnitude(dy); }
};

/// Canny's first step: Sobel derivatives, repeating the outermost pixels.
struct CannyGradient {
    ConstPixels gray;
    ImageView<Gradient> dst;

    HOST_DEVICE void operator()(int x, int y) const {
        const int left = greater(x - 1, 0), right = lesser(x + 1, gray.size.width - 1);
        const uint8_t* above = gray.row(greater(y - 1, 0));
        const uint8_t* here = gray.row(y);
        const uint8_t* below = gray.row(lesser(y + 1, gray.size.height - 1));
        const int falling = below[right] - above[left], rising = above[right] - below[left];
        dst(x, y) = {static_cast<int16_t>(falling + rising + 2 * (here[right] - here[left])),
                     static_cast<int16_t>(falling - rising + 2 * (below[x] - above[x]))};
    }
};

constexpr uint8_t no_edge = 0, weak_edge = 1, strong_edge = 255;

/// Canny's second step: marks the pixels that are stronger than their neighbours across the edge. Ties and
/// the limits between directions fall as in OpenCV's `Canny`.
struct CannyRidges {
    ImageView<const Gradient> gradients;
    Pixels dst;
    int low, high;

    HOST_DEVICE int strength_at(int x, int y) const {
        const bool inside = x >= 0 && y >= 0 && x < dst.size.width && y < dst.size.height;
        return inside ? gradients(x, y).strength() : 0;
    }

    HOST_DEVICE bool is_ridge(int x, int y, Gradient gradient) const {
        constexpr int tan_22_5 = 13573, one = 1 << 15;
        const int run = magnitude(gradient.dx), rise = magnitude(gradient.dy) * one;
        const int strength = gradient.strength();
        if (rise < run * tan_22_5)
            return strength > strength_at(x - 1, y) && strength >= strength_at(x + 1, y);
        if (rise > run * (tan_22_5 + 2 * one))
            return strength > strength_at(x, y - 1) && strength >= strength_at(x, y + 1);
        const int lean = (gradient.dx < 0) != (gradient.dy < 0) ? -1 : 1;
        return strength > strength_at(x - lean, y - 1) && strength > strength_at(x + lean, y + 1);
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const Gradient gradient = gradients(x, y);
        uint8_t mark = no_edge;
        if (gradient.strength() > low && is_ridge(x, y, gradient))
            mark = gradient.strength() > high ? strong_edge : weak_edge;
        dst(x, y) = mark;
    }
};

}  // namespace framelane
