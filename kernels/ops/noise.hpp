// A picture as planes of luma and chroma, and how much noise each has.
#pragma once

#include "kernels/ops/block_matching.hpp"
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

struct RoundDenoised {
    using In = int16_t;
    using Out = uint8_t;

    HOST_DEVICE uint8_t operator()(int16_t value) const { return saturate(round_shift(value, denoise_bits)); }
};

/// A plane's standard deviations, with `denoise_bits`. White noise has the same at both scales. Compression
/// and halved chroma leave more at the coarse one.
struct NoiseLevel {
    int fine, coarse;

    HOST_DEVICE int variance() const { return (3 * fine * fine + coarse * coarse) / 4; }
};

/// Takes the diagonal detail of cells of 4x4 pixels, which is mostly noise (Donoho and Johnstone). So is what
/// changes from frame to frame, which texture fools less.
struct SampleNoise {
    enum Kind : uint8_t { fine, coarse, fine_change, coarse_change, kinds };
    static constexpr int cell = 4;
    static constexpr uint8_t left_out = 255;

    PlaneStack<const uint8_t> now, other;
    MatchField motion;  ///< Without matches there is no other frame.
    int target;
    int stride;  ///< In pixels, a multiple of `cell`.
    /// One grid of samples below the other for each kind, with a channel for each plane. Each is twice the
    /// size of a normal deviate.
    Pixels samples;

    struct Detail {
        int fine, coarse;
        bool is_clipped;
    };
    HOST_DEVICE static Detail detail_at(ConstPixels plane, int left, int top) {
        Detail detail{};
        int sum = 0;
        UNROLL
        for (int i = 0; i < cell * cell; ++i) {
            const int x = i % cell, y = i / cell;
            const int level =
                plane(lesser(left + x, plane.size.width - 1), lesser(top + y, plane.size.height - 1));
            if (x < 2 && y < 2) detail.fine += x == y ? level : -level;
            detail.coarse += x / 2 == y / 2 ? level : -level;
            sum += level;
        }
        detail.is_clipped = sum < 3 * cell * cell || sum > 252 * cell * cell;
        return detail;
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const int left = x * stride, top = y * stride, rows = samples.size.height / kinds;
        const BlockMatch shift =
            motion.matches != nullptr ? motion.at(left / match_side, top / match_side, target) : BlockMatch{};
        for (int kind = 0; kind < kinds; ++kind)
            samples(x, kind * rows + y, 3) = 0;  // Histograms load it too.
        bool is_clipped = false;
        for (int plane = 0; plane < 3; ++plane) {
            const int index = lesser(plane, now.count - 1);
            const Detail own = detail_at(now[index], left, top);
            const Detail past = detail_at(other[index], left + shift.x, top + shift.y);
            // Black bars and a burnt-out sky have no noise, whatever the rest has.
            is_clipped |= plane == 0 && own.is_clipped;
            const auto store = [&](Kind kind, int value, int in_256ths) {
                const int size = lesser(round_shift(magnitude(value) * in_256ths, 8), left_out - 1);
                samples(x, kind * rows + y, plane) = static_cast<uint8_t>(is_clipped ? left_out : size);
            };
            // A difference of two frames has the noise of both.
            store(fine, own.fine, 256);
            store(coarse, own.coarse, 128);
            store(fine_change, own.fine - past.fine, 181);
            store(coarse_change, own.coarse - past.coarse, 90);
        }
    }
};

/// Runs once for each plane, and takes the medians of the samples.
struct EstimateNoise {
    const uint32_t* histograms[SampleNoise::kinds];
    int count;  ///< Of the samples of each kind.
    bool has_other_frame;
    int stated;  ///< Luma's level if the user gives it, or else 0.
    NoiseLevel* levels;

    HOST_DEVICE int deviation(SampleNoise::Kind kind, int plane) const {
        const uint32_t* counts = histograms[kind] + 256 * plane;
        int below_median = (count - static_cast<int>(counts[SampleNoise::left_out])) / 2, bin = 0;
        if (below_median == 0) return 0;
        while (static_cast<int>(counts[bin]) < below_median) below_median -= static_cast<int>(counts[bin++]);
        const int median = (bin << denoise_bits) - (1 << denoise_bits >> 1) +
                           (below_median << denoise_bits) / static_cast<int>(counts[bin]);
        // Half of all normal deviates are within 0.6745 standard deviations.
        return greater(median, 0) * 1000 / 1349;
    }

    /// Clean footage shows this much too, from rounding and fine texture, and is left alone.
    HOST_DEVICE static int beyond_clean(int level) {
        constexpr int clean = 3 << denoise_bits >> 1;
        return clamped(3 * (level - clean), 0, level);
    }

    HOST_DEVICE void operator()(int plane, int /*y*/) const {
        int fine = deviation(SampleNoise::fine, plane), coarse = deviation(SampleNoise::coarse, plane);
        if (has_other_frame) {
            fine = lesser(fine, deviation(SampleNoise::fine_change, plane));
            coarse = lesser(coarse, deviation(SampleNoise::coarse_change, plane));
        } else if (plane == 0) {
            coarse = lesser(coarse, 5 * fine / 4);  // In a still, any more is taken for texture.
        }
        const int least = plane == 0 ? stated : stated / 4;
        levels[plane] = plane == 0 && stated > 0 ? NoiseLevel{stated, stated}
                                                 : NoiseLevel{greater(beyond_clean(fine), least),
                                                              greater(beyond_clean(coarse), least)};
    }
};

}  // namespace framelane
