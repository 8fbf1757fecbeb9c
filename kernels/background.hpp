#pragma once

#include "kernels/algorithms.hpp"

namespace framelane {

/// A running average of luma.
struct Background {
    static constexpr int usual_threshold = 25;
    static constexpr double usual_rate = 0.05;

    Image<int32_t> average;
    int frames = 0;
};

struct Movement {
    Picture background, difference, mask;
    Background next;
};

/// Starts afresh without a `known` background of this size. Moving pixels adapt at a quarter of `rate`.
Movement find_movement(Backend& backend, ConstPixels luma, const Background* known, int threshold,
                       double rate);

}  // namespace framelane
