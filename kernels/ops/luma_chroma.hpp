// A picture as planes of luma and chroma of equal size, and back.
#pragma once

#include "kernels/ops/color.hpp"

namespace framelane {

/// One or three planes of equal size, one below the other.
template <class T>
struct PlaneStack {
    ImageView<T> first;
    int count;
    int rows_apart;

    HOST_DEVICE ImageView<T> operator[](int index) const {
        return {first.row(index * rows_apart), first.size, first.pitch};
    }
    HOST_DEVICE PlaneStack<const T> to_read() const {
        return {{first.data, first.size, first.pitch}, count, rows_apart};
    }
};

/// Denoised planes, and levels of noise, keep this many bits below a level.
constexpr int denoise_bits = 4;

/// Makes luma, and half of what blue and red differ from it.
struct SplitColor {
    ImageView<const uint32_t> src;
    PlaneStack<uint8_t> dst;

    HOST_DEVICE auto row(int y) const {
        return [in = src.row(y), luma = dst[0].row(y), blue = dst[1].row(y), red = dst[2].row(y)](int x) {
            const auto r = static_cast<uint8_t>(in[x]), b = static_cast<uint8_t>(in[x] >> 16);
            const uint8_t level = LumaOfRgba{}({r, static_cast<uint8_t>(in[x] >> 8), b, 0});
            luma[x] = level;
            blue[x] = static_cast<uint8_t>((b - level + 256) >> 1);
            red[x] = static_cast<uint8_t>((r - level + 256) >> 1);
        };
    }
};

/// Moves each colour pixel by what its planes have changed, so that splitting them has lost nothing.
struct JoinColor {
    ImageView<const uint32_t> src;
    PlaneStack<const uint8_t> before;
    PlaneStack<const int16_t> after;
    ImageView<uint32_t> dst;

    struct Rows {
        const uint32_t* in;
        const uint8_t* before[3];
        const int16_t* after[3];
        uint32_t* out;

        HOST_DEVICE void operator()(int x) const {
            const auto change = [&](int plane) {
                return after[plane][x] - (before[plane][x] << denoise_bits);
            };
            const auto moved = [&](int shift, int by) {
                const int level = static_cast<int>(in[x] >> shift & 255) + round_shift(by, denoise_bits);
                return static_cast<uint32_t>(clamped(level, 0, 255)) << shift;
            };
            const int luma = change(0), blue = 2 * change(1), red = 2 * change(2);
            const int green = -round_shift(130 * red + 50 * blue, 8);
            out[x] = moved(0, luma + red) | moved(8, luma + green) | moved(16, luma + blue) | 0xff000000;
        }
    };

    HOST_DEVICE Rows row(int y) const {
        return {src.row(y),
                {before[0].row(y), before[1].row(y), before[2].row(y)},
                {after[0].row(y), after[1].row(y), after[2].row(y)},
                dst.row(y)};
    }
};

/// Takes the highest 8 bits of the decoded samples. RGB would clip the noise of a dark or vivid colour on one
/// side, and the mean of what is left is paler than that colour.
template <class Sample>
struct SplitYuv {
    YuvPlanes<Sample> src;  ///< For gray, all three are the same.
    int low_bits;
    PlaneStack<uint8_t> dst;

    HOST_DEVICE auto row(int y) const {
        return [in = src, y, shift = sizeof(Sample) == 1 ? 0 : low_bits, luma = dst[0].row(y),
                blue = dst[dst.count / 2].row(y), red = dst[dst.count - 1].row(y)](int x) {
            const YuvSamples samples = in.at(x, y);
            luma[x] = static_cast<uint8_t>(samples.y >> shift);
            blue[x] = static_cast<uint8_t>(samples.u >> shift);
            red[x] = static_cast<uint8_t>(samples.v >> shift);
        };
    }
};

/// Makes a plane of the denoised levels, with its samples' low bits put back.
template <class Sample>
struct JoinPlane {
    ImageView<const Sample> src;
    ImageView<const int16_t> after;  ///< It has a level for each pixel.
    ImageView<Sample> dst;
    int low_bits, shift_x, shift_y;

    HOST_DEVICE auto row(int y) const {
        // The corners of a cell stand for all of it.
        const int top = y << shift_y, bottom = lesser(top + (1 << shift_y), after.size.height) - 1;
        return [in = src.row(y), upper = after.row(top), lower = after.row(bottom), out = dst.row(y),
                low = sizeof(Sample) == 1 ? 0 : low_bits, shift = shift_x, step = src.channels,
                last = after.size.width - 1](int x) {
            const int left = x << shift, right = lesser(left + (1 << shift) - 1, last);
            const int sum = shift == 0 ? 2 * (upper[x] + lower[x])
                                       : upper[left] + upper[right] + lower[left] + lower[right];
            const int level = round_shift(sum * (1 << low), denoise_bits + 2) +
                              (sizeof(Sample) == 1 ? 0 : in[x * step] & ((1 << low) - 1));
            out[x] = static_cast<Sample>(clamped(level, 0, (256 << low) - 1));
        };
    }
};

struct RoundDenoised {
    using In = int16_t;
    using Out = uint8_t;

    HOST_DEVICE uint8_t operator()(int16_t value) const { return saturate(round_shift(value, denoise_bits)); }
};

}  // namespace framelane
