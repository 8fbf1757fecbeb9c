// Work on the colours of planes of any depth and chroma. It runs once for each cell of the result.
#pragma once

#include "kernels/ops/color.hpp"
#include "kernels/ops/color_cube.hpp"
#include "kernels/ops/planes.hpp"

namespace framelane {

/// Three samples of one coding to those of another, rounded and clipped.
struct ColorTransform {
    int gains[3][3];
    int64_t offsets[3];
    int bits, top;

    static ColorTransform between(const ColorCoding& from, const ColorCoding& to);

    HOST_DEVICE int operator()(int component, Triple in) const {
        const int* gain = gains[component];
        const int64_t sum = offsets[component] + int64_t{gain[0]} * in.first + int64_t{gain[1]} * in.second +
                            int64_t{gain[2]} * in.third;
        return clamped(static_cast<int>(sum >> bits), 0, top);
    }
    HOST_DEVICE Triple operator()(Triple in) const {
        return {(*this)(0, in), (*this)(1, in), (*this)(2, in)};
    }
};

/// To another coding or chroma. Where `dst` is larger, the last row and column are repeated.
template <class In, class Out>
struct ConvertPlanes {
    PlaneSet<const In> src;
    PlaneSet<Out> dst;
    ColorTransform transform;
    int unused_bits = 0;  ///< Of `dst`, below each sample.
    /// Each field then has its own rows of halved chroma.
    bool is_interlaced = false;

    HOST_DEVICE Triple read(int x, int y) const {
        x = lesser(x, src.at[0].size.width - 1);
        y = lesser(y, src.at[0].size.height - 1);
        if (!src.at[1]) return {src.at[0](x, y, 0), 0, 0};
        const bool is_by_field = is_interlaced && src.shift_y == 1 && dst.shift_y == 0;
        const int column = x >> src.shift_x;
        const int row = is_by_field ? lesser(y / 4 * 2 + y % 2, src.at[1].size.height - 1) : y >> src.shift_y;
        return {src.at[0](x, y, 0), src.at[1](column, row, 0), src.at[2](column, row, 0)};
    }

    HOST_DEVICE void operator()(int column, int row) const {
        int second = 0, third = 0;
        dst.for_pixels_of(column, row, [&](int x, int y) {
            const Triple out = transform(read(x, y));
            dst.at[0](x, y, 0) = static_cast<Out>(out.first << unused_bits);
            second += out.second;
            third += out.third;
        });
        if (!dst.at[1]) return;
        const int shift = dst.shift_x + dst.shift_y;
        dst.at[1](column, row, 0) = static_cast<Out>(round_shift(second, shift) << unused_bits);
        dst.at[2](column, row, 0) = static_cast<Out>(round_shift(third, shift) << unused_bits);
    }
};

/// Changes each pixel as R'G'B', by `change(color, x, y)`. Where that returns false, the samples stay as they
/// are, even those beyond black or white. The planes have the same sizes in both sets.
template <class Sample, class Change>
struct Recolor {
    PlaneSet<const Sample> src;
    PlaneSet<Sample> dst;
    ColorTransform to_rgb, from_rgb;
    Change change;

    HOST_DEVICE void operator()(int column, int row) const {
        const bool has_chroma = static_cast<bool>(src.at[1]);
        const int u = has_chroma ? src.at[1](column, row, 0) : 0,
                  v = has_chroma ? src.at[2](column, row, 0) : 0;
        int second = 0, third = 0;
        dst.for_pixels_of(column, row, [&](int x, int y) {
            Triple samples{src.at[0](x, y), u, v};
            if (Triple color = to_rgb(samples); change(color, x, y)) samples = from_rgb(color);
            dst.at[0](x, y) = static_cast<Sample>(samples.first);
            second += samples.second;
            third += samples.third;
        });
        if (!has_chroma) return;
        dst.at[1](column, row) = static_cast<Sample>(round_shift(second, dst.shift_x + dst.shift_y));
        dst.at[2](column, row) = static_cast<Sample>(round_shift(third, dst.shift_x + dst.shift_y));
    }
};

HOST_DEVICE bool change_to(Triple& color, Triple next, int tolerance = 0) {
    const int most =
        greater(magnitude(next.first - color.first),
                greater(magnitude(next.second - color.second), magnitude(next.third - color.third)));
    color = next;
    return most > tolerance;
}

struct ByCurve {
    const uint16_t* table;

    HOST_DEVICE bool operator()(Triple& color, int /*x*/, int /*y*/) const {
        return change_to(color, {table[color.first], table[color.second], table[color.third]});
    }
};

struct ByCube {
    CubeLookup cube;

    HOST_DEVICE bool operator()(Triple& color, int /*x*/, int /*y*/) const {
        const int64_t scale = (int64_t{cube.levels - 1} << (32 - CubeLookup::result_bits)) / 255;
        const auto level = [&](int sum) {
            return static_cast<int>((sum * scale + (int64_t{1} << 31)) >> 32);
        };
        const Triple sums = cube(color);
        const int top = cube.levels - 1;
        // What differs by less than the nodes' own rounding is meant to stay.
        return change_to(color,
                         {clamped(level(sums.first), 0, top), clamped(level(sums.second), 0, top),
                          clamped(level(sums.third), 0, top)},
                         cube.levels >> 13);
    }
};

/// Lays colours that are multiplied by their alpha over the picture.
struct ByLayer {
    ImageView<const Rgba> layer;
    int white;  ///< What its 255 becomes.

    HOST_DEVICE bool operator()(Triple& color, int x, int y) const {
        const Rgba paint = layer(x, y);
        if (paint.a == 0) return false;
        const auto over = [&](int ground, int level) {
            return (ground * (255 - paint.a) + level * white) / 255;
        };
        color = {over(color.first, paint.r), over(color.second, paint.g), over(color.third, paint.b)};
        return true;
    }
};

/// Takes the pixels that differ from those that the planes themselves gave. Colours have 8 bits.
struct ByEdits {
    ImageView<const uint32_t> edited, original;
    bool has_black_covers;

    HOST_DEVICE bool operator()(Triple& color, int x, int y) const {
        const uint32_t pixel = edited(x, y);
        color = {static_cast<int>(pixel & 255), static_cast<int>(pixel >> 8 & 255),
                 static_cast<int>(pixel >> 16 & 255)};
        return !is_untouched_pixel(pixel, original(x, y), has_black_covers);
    }
};

}  // namespace framelane
