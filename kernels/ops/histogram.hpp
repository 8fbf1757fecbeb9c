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

/// Blends the tables of the four nearest tiles.
struct ApplyTileTables {
    ConstPixels src;
    Pixels dst;
    const uint8_t* tables;
    TileGrid grid;

    static constexpr int blend_bits = 11;

    struct Neighbours {
        int before, after, weight;
    };
    HOST_DEVICE Neighbours neighbours(int position, int length) const {
        constexpr int one = 1 << blend_bits;
        // Counted from the centre of a tile before the first, so that it is never negative.
        const int place = static_cast<int>(static_cast<unsigned>(position * one) / length) + one / 2;
        return {greater(place / one - 1, 0), lesser(place / one, grid.tiles - 1), place % one};
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const Neighbours columns = neighbours(x, grid.tile.width), rows = neighbours(y, grid.tile.height);
        const auto blend = [](int a, int b, int weight) { return a * (1 << blend_bits) + (b - a) * weight; };
        const auto along = [&](int row) {
            const int entry = row * grid.tiles * levels + src(x, y);
            return blend(tables[entry + columns.before * levels], tables[entry + columns.after * levels],
                         columns.weight);
        };
        dst(x, y) = static_cast<uint8_t>(
            round_shift(blend(along(rows.before), along(rows.after), rows.weight), 2 * blend_bits));
    }
};

}  // namespace framelane
