#pragma once

#include "kernels/algorithms.hpp"

namespace framelane {

/// A running average of luma.
struct Background {
    static constexpr int usual_threshold = 25;
    static constexpr double usual_rate = 0.05;

    Image<int32_t> average;
    int frames = 0;
    Picture luma, steady;  ///< Of the last frame, if ghosts are cleared.
};

/// How a background keeps up with the picture.
struct Adaptation {
    double rate = Background::usual_rate;  ///< Moving pixels adapt at a quarter of it.
    bool follows_exposure = false;
    bool clears_ghosts = false;
};

struct Movement {
    Picture background, difference, mask;
    Background next;
};

/// Starts afresh without a `known` background of this size.
Movement find_movement(Backend& backend, const Picture& luma, const Background* known, int threshold,
                       Adaptation adaptation);

}  // namespace framelane
