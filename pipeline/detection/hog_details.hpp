#pragma once

#include "kernels/algorithms.hpp"
#include "pipeline/frame/mapping.hpp"

namespace framelane {

/// What a `hog` stage saw in one frame, for a viewer to show.
struct HogDetails {
    Picture luma;
    Mapping mapping;  ///< Of `luma`.
    std::shared_ptr<const HogPyramid> pyramid;
    Array<float> scores;          ///< Of every window, in device memory.
    float threshold = 0;          ///< The least of `scores` that is looked at further.
    Box object;                   ///< Within a window.
    std::vector<ScoredBox> hits;  ///< Before grouping, in source pixels.

    /// Of an object that is found on that level, in source pixels.
    double height_on(const HogLevel& level) const {
        return object.height * mapping.row_height() * pyramid->picture.height / level.size.height;
    }
};

}  // namespace framelane
