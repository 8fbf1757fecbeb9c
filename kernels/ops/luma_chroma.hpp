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
    YuvPlanes<Sample> src;
    int low_bits;
    PlaneStack<uint8_t> dst;

    HOST_DEVICE auto row(int y) const {
        return [in = src, y, shift = sizeof(Sample) == 1 ? 0 : low_bits, luma = dst[0].row(y),
                blue = dst[1].row(y), red = dst[2].row(y)](int x) {
            const YuvSamples samples = in.at(x, y);
            luma[x] = static_cast<uint8_t>(samples.y >> shift);
            blue[x] = static_cast<uint8_t>(samples.u >> shift);
            red[x] = static_cast<uint8_t>(samples.v >> shift);
        };
    }
};

/// Converts the denoised planes with the samples' low bits put back. Without a change, it equals `YuvToRgba`.
template <class Sample>
struct JoinYuv {
    YuvPlanes<Sample> src;
    int low_bits;
    PlaneStack<const int16_t> after;
    ImageView<uint32_t> dst;

    struct Rows {
        YuvPlanes<Sample> src;
        int y, low_bits;
        const int16_t* after[3];
        uint32_t* out;

        HOST_DEVICE void operator()(int x) const {
            const int shift = sizeof(Sample) == 1 ? 0 : low_bits;
            const YuvSamples samples = sizeof(Sample) == 1 ? YuvSamples{} : src.at(x, y);
            const auto level = [&](int plane) {
                return clamped<int>(after[plane][x], 0, 255 << denoise_bits);
            };
            // The matrix would overflow with the bits below a level, so those are added apart.
            const auto whole = [&](int plane, int sample) {
                return level(plane) >> denoise_bits << shift | (sample & ((1 << shift) - 1));
            };
            const auto fraction = [&](int plane, int gain) {
                return (level(plane) & ((1 << denoise_bits) - 1)) * (gain * (1 << shift) >> denoise_bits);
            };
            const YuvMatrix& matrix = src.matrix;
            const WideRgb rgb = matrix(whole(0, samples.y), whole(1, samples.u), whole(2, samples.v));
            const int lift = fraction(0, matrix.luma.gain);
            const uint32_t red = narrow(rgb.r + lift + fraction(2, matrix.r_from_v)),
                           green = narrow(rgb.g + lift + fraction(1, matrix.g_from_u) +
                                          fraction(2, matrix.g_from_v)),
                           blue = narrow(rgb.b + lift + fraction(1, matrix.b_from_u));
            out[x] = red | green << 8 | blue << 16 | 0xff000000;
        }
    };

    HOST_DEVICE Rows row(int y) const {
        return {src, y, low_bits, {after[0].row(y), after[1].row(y), after[2].row(y)}, dst.row(y)};
    }
};

struct RoundDenoised {
    using In = int16_t;
    using Out = uint8_t;

    HOST_DEVICE uint8_t operator()(int16_t value) const { return saturate(round_shift(value, denoise_bits)); }
};

}  // namespace framelane
