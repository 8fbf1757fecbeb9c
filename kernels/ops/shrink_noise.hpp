// The second pass of denoising, within a frame.
#pragma once

#include <cmath>

#include "kernels/ops/dct.hpp"
#include "kernels/ops/fuse_frames.hpp"

namespace framelane {

/// Takes out of overlapping 8x8 blocks those frequencies that are no stronger than the noise left there.
/// The rows of tiles go through one plane after the other.
struct ShrinkNoise {
    static constexpr int side = 32, step = 4, span = side + 2 * step, blocks = side / step + 1;
    /// Each row of blocks gives one line of coefficients for each vertical frequency.
    static constexpr int lines = 8 * blocks;

    static constexpr int scale_bits = 12;
    static constexpr int blotch_span = span / blotch_scale + 2;

    FusedPlanes src;
    const NoiseLevel* noise;
    /// What the pass at the small size has removed. That pass itself has none, and gives them in `dst`.
    PlaneStack<const int16_t> blotches;
    PlaneStack<int16_t> dst;  ///< With room for whole tiles.

    struct Scratch {
        int16_t pixels[span * span];
        uint8_t shares[span * span];
        int16_t blotches[blotch_span * blotch_span], wide_blotches[blotch_span][span];
        /// They turn a coefficient into 16ths of the noise's deviation, with `scale_bits`.
        int16_t coarse_scales[blocks][blocks], fine_scales[blocks][blocks];
        /// The same for each line's low and high horizontal frequencies.
        int16_t low_scales[blocks][lines], high_scales[blocks][lines];
        /// The two spare columns keep a GPU's threads on different banks when they read down a column.
        int16_t by_line[lines][span + 2], removed[span][lines + 2];
        /// Only loops use it, and a GPU runs more tiles at once the less memory each takes.
        int16_t by_column[steps_are_loops ? span : 1][lines + 2];
    };

    HOST_DEVICE static void find_scales(Scratch& s, NoiseLevel level) {
        tile_step<blocks, blocks>([&](int column, int row) {
            int sum = 0;
            UNROLL
            for (int i = 0; i < 4; ++i)
                sum += s.shares[(row * step + 2 + i / 2 * 3) * span + column * step + 2 + i % 2 * 3];
            // Of the plane's deviation, in 256ths.
            const int share = static_cast<int>(sqrtf(static_cast<float>(64 * sum)));
            const auto scale = [&](int deviation) {
                const int left = greater(deviation * share, 4 * 256);
                return static_cast<int16_t>(rounded_ratio(16 * 256 << scale_bits, left));
            };
            s.coarse_scales[column][row] = scale(level.coarse);
            s.fine_scales[column][row] = scale(level.fine);
        });
        tile_step<lines, blocks>([&](int line, int column) {
            const int16_t coarse = s.coarse_scales[column][line / 8], fine = s.fine_scales[column][line / 8];
            s.low_scales[column][line] = line % 8 < 4 ? coarse : fine;
            s.high_scales[column][line] = fine;
        });
    }

    /// A coefficient is believed by its own size, and also by its neighbours', as detail seldom comes alone.
    /// The weights were found by trial, on noise of known strength.
    HOST_DEVICE static Dct8 noise_in(Dct8 coefficients, int low_scale, int high_scale) {
        constexpr int certain_size = 9 * 16, all_detail = 1920;
        int sizes[8], total = 0;
        UNROLL
        for (int i = 0; i < 8; ++i) {
            sizes[i] = lesser(magnitude(coefficients.at[i]) * (i < 4 ? low_scale : high_scale) >> scale_bits,
                              certain_size);
            total += sizes[i];
        }
        UNROLL
        for (int i = 0; i < 8; ++i) {
            const int evidence =
                16 * sizes[i] + 5 * (sizes[i == 0 ? 1 : i - 1] + sizes[i == 7 ? 6 : i + 1]) + 2 * total;
            coefficients.at[i] =
                round_shift(coefficients.at[i] * clamped(all_detail - evidence, 0, 1024), 10);
        }
        return coefficients;
    }

    /// Blocks of one parity do not overlap, so they can go together.
    template <int Parity>
    HOST_DEVICE static void shrink_along_lines(Scratch& s) {
        tile_step<lines, (blocks + 1 - Parity) / 2>([&](int line, int nth) {
            const int block = 2 * nth + Parity, left = block * step;
            Dct8 values{};
            UNROLL
            for (int i = 0; i < 8; ++i)
                values.at[i] = steps_are_loops ? s.by_column[left + i][line] : s.by_line[line][left + i];
            values = values.forward();
            values.at[0] = line % 8 == 0 ? 0 : values.at[0];  // A block keeps its mean.
            values = noise_in(values, s.low_scales[block][line], s.high_scales[block][line]).faded_inverse();
            UNROLL
            for (int i = 0; i < 8; ++i)
                s.removed[left + i][line] =
                    static_cast<int16_t>(values.at[i] + (Parity == 0 ? 0 : s.removed[left + i][line]));
        });
    }

    /// Enlarges them bilinearly.
    HOST_DEVICE static void subtract_blotches(Scratch& s, ImageView<const int16_t> small, int left, int top) {
        static_assert(blotch_scale == step);
        load_square<blotch_span>(s.blotches, small, left / step - 2, top / step - 2);
        const auto eighths = [](int position) { return (2 * position + 5) % 8; };
        tile_step<span, blotch_span>([&](int x, int y) {
            const int16_t* pair = &s.blotches[y * blotch_span + (x + 2) / step];
            s.wide_blotches[y][x] =
                static_cast<int16_t>(round_shift(pair[0] * (8 - eighths(x)) + pair[1] * eighths(x), 3));
        });
        tile_step<span, span>([&](int x, int y) {
            const int above = (y + 2) / step;
            const int sum =
                s.wide_blotches[above][x] * (8 - eighths(y)) + s.wide_blotches[above + 1][x] * eighths(y);
            s.pixels[y * span + x] = static_cast<int16_t>(s.pixels[y * span + x] - round_shift(sum, 3));
        });
    }

    HOST_DEVICE void operator()(Scratch& s, int column, int row) const {
        const int rows = ceil_div(src.noise_left.size.height, int{side}), plane = row / rows;
        const int left = column * side, top = row % rows * side;
        const bool is_small = blotches.count == 0;
        const int coarse = noise[plane].coarse, broad = coarse + noise[plane].blotches * 3 / 4;
        // The small pass goes gently on the frequencies that the large one can judge. Halved chroma has next
        // to no diagonal detail, yet its steps reach into the high frequencies.
        const NoiseLevel level = is_small ? NoiseLevel{broad / blotch_scale / 2, broad / blotch_scale}
                                          : NoiseLevel{greater(noise[plane].fine, coarse * 7 / 8), coarse};
        const auto store = [&, out = dst[plane]](int x, int y, int removed) {
            const int own = s.pixels[(y + step) * span + x + step];
            (&out(left, top + y))[x] = static_cast<int16_t>(is_small ? removed : own - removed);
        };
        load_square<span>(s.pixels, src.planes.to_read()[plane], left - step, top - step);
        if (level.variance() == 0) return tile_step<side, side>([&](int x, int y) { store(x, y, 0); });

        if (!is_small) subtract_blotches(s, blotches[plane], left, top);
        load_square<span, uint8_t>(s.shares, src.noise_left, left - step, top - step);
        find_scales(s, level);
        // Blocks that overlap from side to side share their vertical transforms, both ways.
        tile_step<span, blocks>([&](int x, int block) {
            Dct8 values{};
            UNROLL
            for (int i = 0; i < 8; ++i) values.at[i] = s.pixels[(block * step + i) * span + x];
            values = values.forward();
            UNROLL
            for (int i = 0; i < 8; ++i) s.by_line[8 * block + i][x] = static_cast<int16_t>(values.at[i]);
        });
        if (steps_are_loops)
            tile_step<lines, span>([&](int line, int x) { s.by_column[x][line] = s.by_line[line][x]; });
        shrink_along_lines<0>(s);
        shrink_along_lines<1>(s);
        if (steps_are_loops)
            tile_step<side, lines>([&](int x, int line) { s.by_line[line][x] = s.removed[x + step][line]; });
        const auto removed_at = [&](int x, int line) {
            return steps_are_loops ? s.by_line[line][x] : s.removed[x + step][line];
        };
        tile_step<side, side / step>([&](int x, int block) {
            Dct8 upper{}, lower{};
            UNROLL
            for (int i = 0; i < 8; ++i) {
                upper.at[i] = removed_at(x, 8 * block + i);
                lower.at[i] = removed_at(x, 8 * block + 8 + i);
            }
            upper = upper.faded_inverse();
            lower = lower.faded_inverse();
            UNROLL
            for (int i = 0; i < step; ++i) store(x, block * step + i, upper.at[step + i] + lower.at[i]);
        });
    }
};

}  // namespace framelane
