// On the GPU, a frame takes two launches however many levels it has: gpu/hog_describe.cu samples each level
// straight from a texture, and gpu/hog_score.cu sends only hits to the host. The CPU samples with the same
// 8-bit weights as the textures. A forest takes two more launches, in gpu/peaks.cu, which work in integers
// and are equal on both backends.
#include "kernels/detect/hog.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "kernels/border.hpp"
#include "kernels/error.hpp"

namespace framelane {
namespace {

constexpr int64_t max_blocks = 1 << 25;  // 2.7 GB of descriptors on a GPU.

float source_position(int position, int level_length, int picture_length) {
    const int inside = border_index(position, level_length, Border::reflect);
    return static_cast<float>((inside + 0.5) * picture_length / level_length);
}

}  // namespace

float hog::axis_weight(int pixel, int cell) {
    constexpr double sigma = 4;
    const double from_centre = pixel - cell_size, from_cell = (pixel + 0.5) / cell_size - 0.5 - cell;
    return static_cast<float>(std::exp(-from_centre * from_centre / (2 * sigma * sigma)) *
                              std::max(0.0, 1 - std::abs(from_cell)));
}

HogPyramid HogPyramid::make(Size picture, Size window, std::span<const double> scales, int padding) {
    HogPyramid pyramid{picture, round_up(padding, hog::cell_size), {}};
    const Size window_blocks = hog::blocks_in(window);
    for (const double scale : scales) {
        const auto shrink = [&](int length) {
            return static_cast<int>(std::lrint(std::min(length / scale, 1e9)));
        };
        const Size size{shrink(picture.width), shrink(picture.height)};
        const Size blocks =
            hog::blocks_in({size.width + 2 * pyramid.padding, size.height + 2 * pyramid.padding});
        const Size windows{blocks.width - window_blocks.width + 1, blocks.height - window_blocks.height + 1};
        if (size.area() == 0 || windows.width < 1 || windows.height < 1) continue;
        if (pyramid.blocks + blocks.area() > max_blocks)
            throw Error("the search would cover more than 2 billion pixels; raise min_height or scale");
        pyramid.levels.push_back({size, blocks, windows, pyramid.blocks, pyramid.windows});
        pyramid.blocks += static_cast<int>(blocks.area());
        pyramid.windows += static_cast<int>(windows.area());
    }
    return pyramid;
}

HogWindow HogPyramid::locate(int window) const {
    const HogLevel* level = last_starting_by(levels.data(), static_cast<int>(levels.size()), window);
    const int offset = window - level->first_window;
    return {static_cast<int>(level - levels.data()), offset % level->windows.width * hog::cell_size - padding,
            offset / level->windows.width * hog::cell_size - padding};
}

float HogPyramid::source_x(const HogLevel& level, int column) const {
    return source_position(column - padding, level.size.width, picture.width);
}

float HogPyramid::source_y(const HogLevel& level, int row) const {
    return source_position(row - padding, level.size.height, picture.height);
}

}  // namespace framelane
