// Between pictures and the arrays of other libraries, whose colour pixels have three bytes.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

struct PackRgb {
    ImageView<const uint32_t> src;
    Pixels dst;

    HOST_DEVICE auto row(int y) const {
        return [in = src.row(y), out = dst.row(y)](ptrdiff_t x) {
            const uint32_t pixel = in[x];
            UNROLL
            for (int channel = 0; channel < 3; ++channel)
                out[3 * x + channel] = static_cast<uint8_t>(pixel >> 8 * channel);
        };
    }
};

/// Bytes in any layout, such as planes or a mirrored view. Steps may be 0 or negative.
struct StridedPixels {
    const uint8_t* data = nullptr;
    Size size;
    int channels = 1;  ///< Gray, or else red, green and blue come first.
    ptrdiff_t row_step = 0, column_step = 0, channel_step = 0;
};

struct GatherGray {
    StridedPixels src;
    Pixels dst;

    HOST_DEVICE void operator()(int x, int y) const {
        dst(x, y) = src.data[y * src.row_step + x * src.column_step];
    }
};

struct GatherRgb {
    StridedPixels src;
    ImageView<uint32_t> dst;

    HOST_DEVICE void operator()(int x, int y) const {
        const uint8_t* red = src.data + y * src.row_step + x * src.column_step;
        dst(x, y) = red[0] | red[src.channel_step] << 8 | red[2 * src.channel_step] << 16 | 0xff000000;
    }
};

}  // namespace framelane
