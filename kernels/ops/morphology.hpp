#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Erosion keeps a window's least value, and dilation its greatest.
enum class Extreme : uint8_t { least, greatest };

constexpr int max_direct_morphology_radius = 2;

/// The extreme of nine pixels that lie `distance` apart. On a picture already eroded or dilated by a radius
/// of at least half of that, it adds `distance` to the radius. Runs once per byte of a row.
struct SpreadExtreme {
    ConstPixels src;
    Pixels dst;
    int distance;
    Extreme extreme;

    HOST_DEVICE void operator()(int byte, int y) const {
        const int channel = byte & (src.channels - 1), last = src.row_length() - src.channels + channel;
        const int flip = extreme == Extreme::least ? 255 : 0;
        int best = 0;
        UNROLL
        for (int i = 0; i < 9; ++i) {
            const int column = clamped(byte + (i % 3 - 1) * distance * src.channels, channel, last);
            best = greater(best,
                           src(column, clamped(y + (i / 3 - 1) * distance, 0, src.size.height - 1)) ^ flip);
        }
        dst(byte, y) = static_cast<uint8_t>(best ^ flip);
    }
};

}  // namespace framelane
