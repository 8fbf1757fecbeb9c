// Conversions between a decoder's planes, luma and colour pixels. All are fixed point, so backends agree.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// The shares of red and blue in luma, which define a Y'CbCr matrix.
struct LumaWeights {
    double red, blue;

    bool operator==(const LumaWeights&) const = default;
};
constexpr LumaWeights bt601{0.299, 0.114}, bt709{0.2126, 0.0722}, bt2020{0.2627, 0.0593};

enum class ColorModel : uint8_t { rgb, yuv, gray };

/// What a picture's samples mean. That of a colour `Picture` is the default.
struct ColorCoding {
    ColorModel model = ColorModel::rgb;
    int depth = 8;
    bool is_full_range = true;
    LumaWeights weights = bt601;

    bool operator==(const ColorCoding&) const = default;
};

/// Players take untagged video of such a size for BT.709, and smaller video for BT.601.
constexpr bool is_high_definition(Size size) {
    return size.width >= 1280 || size.height > 576;
}

/// Luma samples to 0..255, scaled by 2 to the power `yuv_bits`.
constexpr int yuv_bits = 21;
struct LumaScale {
    int black, gain;
    int top;  ///< The greatest valid sample.

    bool operator==(const LumaScale&) const = default;

    /// A damaged file can have bits set above its depth, which would overflow the products.
    template <class Sample>
    HOST_DEVICE int valid(Sample sample) const {
        return sizeof(Sample) == 1 ? sample : lesser<int>(sample, top);
    }

    HOST_DEVICE int operator()(int sample) const { return (sample - black) * gain; }
};

struct WideRgb {
    int r, g, b;
};

/// Y'CbCr samples to R'G'B' in 0..255, scaled by 2 to the power `yuv_bits`.
struct YuvMatrix {
    LumaScale luma;
    int neutral, r_from_v, g_from_u, g_from_v, b_from_u;

    bool operator==(const YuvMatrix&) const = default;

    static YuvMatrix make(LumaWeights weights, bool full_range, int depth = 8);
    static YuvMatrix make(const ColorCoding& coding);

    /// Planes of deep RGB have no chroma to centre. They stand in the places of Y', Cb and Cr.
    HOST_DEVICE bool is_rgb() const { return neutral == 0; }

    HOST_DEVICE WideRgb operator()(int y, int u, int v) const {
        y = luma(y);
        u -= neutral;
        v -= neutral;
        return {y + r_from_v * v, y + g_from_u * u + g_from_v * v, y + b_from_u * u};
    }
};

struct YuvSamples {
    int y, u, v;
};

/// Three planes of samples. Where chroma is interleaved, `u` and `v` have two channels and overlap.
template <class Sample>
struct YuvPlanes {
    ImageView<const Sample> y, u, v;
    int shift_x = 0, shift_y = 0;  ///< Chroma subsampling, as powers of two.
    YuvMatrix matrix{};

    HOST_DEVICE YuvSamples at(int column, int row) const {
        const int chroma_x = column >> shift_x, chroma_y = row >> shift_y;
        const LumaScale& scale = matrix.luma;
        return {scale.valid(y(column, row)), scale.valid(u(chroma_x, chroma_y, 0)),
                scale.valid(v(chroma_x, chroma_y, 0))};
    }
    HOST_DEVICE WideRgb rgb(int column, int row) const {
        const YuvSamples samples = at(column, row);
        if (sizeof(Sample) > 1 && matrix.is_rgb())
            return {matrix.luma(samples.y), matrix.luma(samples.u), matrix.luma(samples.v)};
        return matrix(samples.y, samples.u, samples.v);
    }
};

HOST_DEVICE uint8_t narrow(int wide) {
    return saturate(round_shift(wide, yuv_bits));
}

template <class Sample>
struct ExpandLuma {
    using In = Sample;
    using Out = uint8_t;
    LumaScale scale;

    HOST_DEVICE uint8_t operator()(Sample sample) const { return narrow(scale(scale.valid(sample))); }
};

template <class Sample>
struct YuvToRgba {
    YuvPlanes<Sample> src;
    ImageView<Rgba> dst;

    HOST_DEVICE void operator()(int x, int y) const {
        const WideRgb rgb = src.rgb(x, y);
        dst(x, y) = {narrow(rgb.r), narrow(rgb.g), narrow(rgb.b), 255};
    }
};

/// BT.601 weights, rounded as OpenCV's `cvtColor` does.
struct LumaOfRgba {
    using In = Rgba;
    using Out = uint8_t;

    HOST_DEVICE uint8_t operator()(Rgba pixel) const {
        return static_cast<uint8_t>(round_shift(9798 * pixel.r + 19235 * pixel.g + 3735 * pixel.b, 15));
    }
};

struct GrayToRgba {
    using In = uint8_t;
    using Out = Rgba;

    HOST_DEVICE Rgba operator()(uint8_t gray) const { return {gray, gray, gray, 255}; }
};

/// Moves each colour pixel by its change in luma, which leaves its chroma alone.
struct ReplaceLuma {
    ImageView<const Rgba> src;
    ConstPixels before, after;
    ImageView<Rgba> dst;

    HOST_DEVICE void operator()(int x, int y) const {
        const int change = after(x, y) - before(x, y);
        const Rgba pixel = src(x, y);
        dst(x, y) = {saturate(pixel.r + change), saturate(pixel.g + change), saturate(pixel.b + change), 255};
    }
};

struct Yuv {
    uint8_t y, u, v;
};

/// R'G'B' to limited-range Y'CbCr, with coefficients scaled by 2 to the power 16.
struct RgbMatrix {
    WideRgb y, u, v;

    static RgbMatrix make(LumaWeights weights);

    /// `sum` adds up 2 to the power `count_bits` pixels.
    HOST_DEVICE static uint8_t apply(WideRgb row, WideRgb sum, int offset, int count_bits) {
        return saturate(offset + round_shift(row.r * sum.r + row.g * sum.g + row.b * sum.b, 16 + count_bits));
    }
    HOST_DEVICE Yuv operator()(Rgba pixel) const {
        const WideRgb rgb{pixel.r, pixel.g, pixel.b};
        return {apply(y, rgb, 16, 0), apply(u, rgb, 128, 0), apply(v, rgb, 128, 0)};
    }
};

/// With `has_black_covers`, black never counts as untouched, because it may cover detail below black.
HOST_DEVICE bool is_untouched_pixel(uint32_t pixel, uint32_t former, bool has_black_covers) {
    constexpr uint32_t colors = 0xffffff;
    return ((pixel ^ former) & colors) == 0 && (pixel & colors) >= static_cast<uint32_t>(has_black_covers);
}

/// Runs once per chroma sample. An odd last row or column of `src` is repeated to fill the planes.
struct RgbaToYuv420 {
    ImageView<const Rgba> src;
    Pixels luma, u, v;
    RgbMatrix matrix;
    /// If these are given, the size is even. Where `src` still equals `original`, the `decoded` samples that
    /// it was made from are copied, so that the way through RGB loses nothing.
    ImageView<const uint32_t> original;
    YuvPlanes<uint8_t> decoded;
    bool has_black_covers = false;

    HOST_DEVICE bool is_same(uint32_t pixel, uint32_t former) const {
        return is_untouched_pixel(pixel, former, has_black_covers);
    }

    HOST_DEVICE bool is_untouched(int x, int y) const {
        bool all = true;
        UNROLL
        for (int i = 0; i < 4; ++i) {
            const int column = 2 * x + i % 2, row = 2 * y + i / 2;
            all &= is_same(src.as<uint32_t>()(column, row), original(column, row));
        }
        return all;
    }

    HOST_DEVICE void operator()(int x, int y) const {
        if (original && is_untouched(x, y)) {
            UNROLL
            for (int i = 0; i < 4; ++i)
                luma(2 * x + i % 2, 2 * y + i / 2) = decoded.y(2 * x + i % 2, 2 * y + i / 2);
            u(x, y) = decoded.u(x, y, 0);
            v(x, y) = decoded.v(x, y, 0);
            return;
        }
        WideRgb sum{};
        UNROLL
        for (int i = 0; i < 4; ++i) {
            const int column = 2 * x + i % 2, row = 2 * y + i / 2;
            const Rgba pixel = src(lesser(column, src.size.width - 1), lesser(row, src.size.height - 1));
            luma(column, row) = matrix(pixel).y;
            sum = {sum.r + pixel.r, sum.g + pixel.g, sum.b + pixel.b};
        }
        u(x, y) = RgbMatrix::apply(matrix.u, sum, 128, 2);
        v(x, y) = RgbMatrix::apply(matrix.v, sum, 128, 2);
    }
};

}  // namespace framelane
