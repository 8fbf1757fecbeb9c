#pragma once

#include <vector>

#include "kernels/image.hpp"

namespace framelane {

constexpr int max_bilateral_radius = 16;

/// The weights of a bilateral filter over a disc, in fixed point so that every backend gives the same bytes.
struct BilateralFilter {
    static constexpr int weight_bits = 12;
    static constexpr int differences = 3 * 255 + 1;

    struct Tap {
        int16_t dx, dy;
        int32_t weight;
    };

    int radius;
    std::vector<Tap> taps;
    /// By the difference from the centre pixel, summed over the colours.
    std::vector<int32_t> likeness;

    static BilateralFilter make(int radius, double sigma_space, double sigma_color);
};

}  // namespace framelane
