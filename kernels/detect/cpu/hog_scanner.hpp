// What the CPU's HOG kernel is given: tables that are made once per pyramid and template.
#pragma once

#include <vector>

#include "kernels/cpu/cpu_backend.hpp"

namespace framelane::cpu {

/// Where a level's pixels come from. Weights have 8 bits, as a GPU's textures do.
///
/// A row is kept as eight runs of `stride` values: the first pixel of every cell, the second of every cell,
/// and so on. The last run starts one cell early, to hold the left neighbour of the row's first pixel.
struct HogSampling {
    struct Row {
        int upper, weight;
    };

    HogSampling(const HogPyramid& pyramid, const HogLevel& level);

    /// Of pixel -1 to 8 of the first cell.
    int place(int pixel) const { return pixel < 0 ? 7 * stride : pixel % 8 * stride + (pixel >= 7 ? 1 : 0); }

    Size blocks, windows;
    int stride;
    std::vector<Row> rows;         ///< From row -1.
    std::vector<int32_t> offsets;  ///< Of the left source pixel, in bytes of a 16-bit row.
    std::vector<float> fractions;
};

struct HogWeights {
    static constexpr int group_rows = 5;

    explicit HogWeights(const HogTemplate& model);

    /// By feature, then column, then the rows of the group that starts at `first_row`.
    const float* group(int first_row) const {
        return &grouped[static_cast<size_t>(first_row) * blocks.width * hog::block_features];
    }

    Size blocks;
    bool gamma;
    std::vector<float> grouped;
    float axis[hog::cell_size][4];  ///< By pixel of a cell and role.
};

/// Adds the shares of block rows `top` to `bottom - 1` to `totals`, which has rows of `level.stride` and
/// starts with the highest window that could hold them.
void score_hog_strip(ConstPixels gray, const HogSampling& level, const HogWeights& weights, int top,
                     int bottom, float* totals);

}  // namespace framelane::cpu
