// Multi-scale HOG scoring, as both backends see it.
//
// The descriptor is Dalal and Triggs' with OpenCV's defaults: square-root gamma, 9 unsigned directions,
// cells of 8 pixels, Gaussian-weighted blocks of 2x2 cells a cell apart, and L2-Hys normalisation.
#pragma once

#include <span>
#include <vector>

#include "kernels/memory.hpp"

namespace framelane {

namespace hog {

constexpr int cell_size = 8, bins = 9, block_features = 4 * bins;
constexpr float clip = 0.2F;
/// What is added to a block's norm before and after clipping, for pixels that run from 0 to 255.
constexpr float first_epsilon = 0.1F * block_features, second_epsilon = 1e-3F;

/// With t = (|dy| - |dx|) / length, a gradient's angle from the horizontal is, in bins,
/// 2.25 + t * (c1 + t² * (c3 + t² * (c5 + t² * c7))): an arcsine, good to 0.0001.
constexpr float angle_c1 = 2.0252341F, angle_c3 = 0.1746182F, angle_c5 = 0.0197026F, angle_c7 = 0.0304436F;

/// The share of a block's `pixel`, 0 to 15 along one axis, in its `cell`, 0 or 1. The Gaussian window and
/// the bilinear weight are both separable, so a pixel's weight is the product of two of these.
float axis_weight(int pixel, int cell);

constexpr Size blocks_in(Size pixels) {
    return {pixels.width / cell_size - 1, pixels.height / cell_size - 1};
}

}  // namespace hog

/// A linear classifier of windows whose sides are multiples of the cell size.
struct HogTemplate {
    Size window;
    /// In OpenCV's order: blocks column by column, and within a block likewise its cells.
    std::vector<float> weights;
    float bias = 0;
    bool gamma = true;  ///< Without it, gradients are those of the pixels and not of their roots.

    float weight(int column, int row, int feature) const {
        return weights[(column * hog::blocks_in(window).height + row) * hog::block_features + feature];
    }
};

struct HogLevel {
    Size size;  ///< In pixels, without padding.
    Size blocks, windows;
    int first_block, first_window;  ///< Counted over all levels, in reading order.
};

struct HogWindow {
    int level;
    int x, y;  ///< Of the top left corner, in the level's pixels.
};

/// The levels of a picture that are scanned. Levels are sampled from the picture as they are needed.
struct HogPyramid {
    Size picture;
    int padding = 0;  ///< How far windows overhang each level, which is reflected there.
    std::vector<HogLevel> levels;
    int blocks = 0, windows = 0;

    /// A level is the picture divided by a scale; those too small for a window are left out. `padding` is
    /// rounded up to whole cells. Throws `Error` if the levels are too large to scan.
    static HogPyramid make(Size picture, Size window, std::span<const double> scales, int padding);

    HogWindow locate(int window) const;

    /// Where in the picture a level's padded column or row lies, with pixel centres at halves.
    float source_x(const HogLevel& level, int column) const;
    float source_y(const HogLevel& level, int row) const;
};

struct HogHit {
    int window;
    float score;
};

/// What a scan fills in. Only hits normally reach the host; if there are more than it has room for, they
/// are found again in `scores`.
struct HogScan {
    float threshold = 0;
    Array<float> scores;  ///< Of every window, in device memory.
    Array<HogHit> hits;   ///< In host memory and in no order.
    Array<int> count;     ///< One number in host memory, which may exceed the size of `hits`.
};

/// Scores the windows of one pyramid against one template, on the backend that made it.
class HogScanner {
public:
    virtual ~HogScanner() = default;
    /// Enqueues the work. The pyramid has at least one level.
    virtual void scan(ConstPixels gray, const HogScan& out) = 0;
};

}  // namespace framelane
