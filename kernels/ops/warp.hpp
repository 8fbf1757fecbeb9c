// Turning and shifting a picture by any amount.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Where each pixel of a new picture lies in the old one, with pixel centres at whole numbers and 32 bits of
/// fraction.
struct SamplingGrid {
    static constexpr int fraction_bits = 32;
    struct Place {
        int64_t x, y;
    };
    Place first, across, down;
};

enum class Surround : uint8_t { black, nearest };

/// Bilinear, with weights in 256ths. A `Word` is a whole colour pixel, or one sample of a plane that may be
/// interleaved.
template <class Word>
struct Warp {
    ImageView<const Word> src;
    ImageView<Word> dst;
    SamplingGrid grid;
    Surround surround;
    Word black = 0;

    HOST_DEVICE static uint32_t mix(uint32_t a, uint32_t b, uint32_t weight) {
        if constexpr (sizeof(Word) < 4) {
            return (a * (256 - weight) + b * weight + 128) >> 8;
        } else {
            // Two channels go through each multiplication.
            constexpr uint32_t even = 0x00ff00ff, half = 0x00800080;
            const uint32_t low = ((a & even) * (256 - weight) + (b & even) * weight + half) >> 8 & even;
            return low | (((a >> 8 & even) * (256 - weight) + (b >> 8 & even) * weight + half) & ~even);
        }
    }

    HOST_DEVICE uint32_t near_edge(int x, int y) const {
        const int column = clamped(x, 0, src.size.width - 1), row = clamped(y, 0, src.size.height - 1);
        return surround == Surround::black && (column != x || row != y) ? black : src(column, row, 0);
    }

    HOST_DEVICE void operator()(int x, int y) const {
        constexpr int dropped = SamplingGrid::fraction_bits - 8;
        const auto in_256ths = [](int64_t place) {
            return static_cast<int>((place + (1 << dropped >> 1)) >> dropped);
        };
        const int across = in_256ths(grid.first.x + y * grid.down.x + x * grid.across.x);
        const int down = in_256ths(grid.first.y + y * grid.down.y + x * grid.across.y);
        const int left = across >> 8, top = down >> 8;
        uint32_t upper = 0, lower = 0;
        if (left >= 0 && top >= 0 && left + 1 < src.size.width && top + 1 < src.size.height) {
            const Word *above = &src(left, top, 0), *below = &src(left, top + 1, 0);
            upper = mix(above[0], above[src.channels], across & 255);
            lower = mix(below[0], below[src.channels], across & 255);
        } else {
            upper = mix(near_edge(left, top), near_edge(left + 1, top), across & 255);
            lower = mix(near_edge(left, top + 1), near_edge(left + 1, top + 1), across & 255);
        }
        dst(x, y) = static_cast<Word>(mix(upper, lower, down & 255));
    }
};

}  // namespace framelane
