// What is made from histograms, one level at a time: equalisation, Otsu's threshold and CLAHE. Each follows
// OpenCV's function of the same job.
#pragma once

#include <cmath>

#include "kernels/image.hpp"

namespace framelane {

constexpr int levels = 256;

HOST_DEVICE uint8_t scale_to_levels(uint32_t count, uint32_t total) {
    return saturate(
        static_cast<int>(rintf(static_cast<float>(count) * (255.0F / static_cast<float>(total)))));
}

/// `up_to` counts the pixels at or below `level`, and `darkest` those at the lowest level in use.
HOST_DEVICE uint8_t equalized_level(int level, uint32_t up_to, uint32_t darkest, uint32_t total) {
    if (darkest == total) return static_cast<uint8_t>(level);
    return up_to < darkest ? 0 : scale_to_levels(up_to - darkest, total - darkest);
}

/// A set of pixels: how many, and the sum of their levels.
struct Population {
    int64_t count, sum;

    HOST_DEVICE Population operator+(Population other) const {
        return {count + other.count, sum + other.sum};
    }
};

/// Proportional to the variance between `dark` and the rest of `all`, which Otsu's threshold maximises.
HOST_DEVICE double separation(Population dark, Population all) {
    if (dark.count == 0 || dark.count == all.count) return 0;
    const auto gap = static_cast<double>(all.sum * dark.count - dark.sum * all.count);
    return gap * gap / static_cast<double>(dark.count * (all.count - dark.count));
}

/// How CLAHE divides a picture. Tiles that overhang it see its reflection.
struct TileGrid {
    int tiles;  ///< Along each side.
    Size tile;
    uint32_t limit;  ///< Of a level's count within a tile.

    /// A `clip` of 0 means no limit.
    static TileGrid make(Size picture, int tiles, double clip) {
        const int extra = picture.width % tiles == 0 && picture.height % tiles == 0 ? 0 : 1;
        const Size tile{picture.width / tiles + extra, picture.height / tiles + extra};
        const auto area = static_cast<double>(tile.area());
        return {tiles, tile,
                static_cast<uint32_t>(clip > 0 ? clamped(clip * area / levels, 1.0, area) : area)};
    }

    /// A level's count once it is clipped and the tile's `excess` has been dealt out evenly.
    HOST_DEVICE uint32_t redistribute(int level, uint32_t count, uint32_t excess) const {
        const auto rest = static_cast<int>(excess % levels);
        const int step = rest == 0 ? 1 : levels / rest;
        return lesser(count, limit) + excess / levels + (level % step == 0 && level / step < rest ? 1 : 0);
    }
};

/// Where a position lies between the centres of two tiles. The gap before the first tile is number 0.
struct TileGap {
    static constexpr int weight_bits = 11;
    int index, weight;

    HOST_DEVICE static TileGap at(int position, int tile_length) {
        constexpr int one = 1 << weight_bits;
        const int place = static_cast<int>(static_cast<unsigned>(position * one) / tile_length) + one / 2;
        return {place / one, place % one};
    }
};

/// Puts into one word what the four tiles around a gap make of a level, so that a pixel needs one look-up.
/// Runs once per level and gap, with the gaps in reading order.
struct PackTileTables {
    const uint8_t* tables;
    uint32_t* corners;
    int tiles;

    HOST_DEVICE void operator()(int level, int gap) const {
        uint32_t word = 0;
        for (int i = 0; i < 4; ++i) {
            const int column = clamped(gap % (tiles + 1) - 1 + i % 2, 0, tiles - 1),
                      row = clamped(gap / (tiles + 1) - 1 + i / 2, 0, tiles - 1);
            word |= uint32_t{tables[(row * tiles + column) * levels + level]} << 8 * i;
        }
        corners[gap * levels + level] = word;
    }
};

HOST_DEVICE uint8_t blend_corners(uint32_t corners, int weight_x, int weight_y) {
    constexpr int one = 1 << TileGap::weight_bits;
#ifdef __CUDA_ARCH__
    const unsigned weights = (one - weight_x) | weight_x << 16;
    const auto above = static_cast<int>(__dp2a_lo(weights, corners, 0U)),
               below = static_cast<int>(__dp2a_hi(weights, corners, 0U));
#else
    const auto along = [&](uint32_t pair) {
        return static_cast<int>(pair & 255) * (one - weight_x) + static_cast<int>(pair >> 8 & 255) * weight_x;
    };
    const int above = along(corners), below = along(corners >> 16);
#endif
    return static_cast<uint8_t>(
        round_shift(above * (one - weight_y) + below * weight_y, 2 * TileGap::weight_bits));
}

}  // namespace framelane
