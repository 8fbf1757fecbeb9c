// How much noise each plane of a picture has.
#pragma once

#include "kernels/ops/block_matching.hpp"
#include "kernels/ops/luma_chroma.hpp"

namespace framelane {

/// A plane's standard deviations, with `denoise_bits`. White noise has the same at both scales. Compression
/// and halved chroma leave more at the coarse one.
struct NoiseLevel {
    int fine, coarse;
    int blotches = 0;  ///< What is broader still. A camera's encoder leaves little else.

    HOST_DEVICE int variance() const { return (3 * fine * fine + coarse * coarse) / 4 + blotches * blotches; }
};

/// Takes the diagonal detail of cells of 4x4 pixels, which is mostly noise (Donoho and Johnstone). So is what
/// changes from frame to frame, which texture fools less. An encoder removes just that detail, so broad
/// changes are taken too, where the picture is flat.
struct SampleNoise {
    enum Kind : uint8_t { fine, coarse, fine_change, coarse_change, broad_change, kinds };
    static constexpr int cell = 4;
    static constexpr uint8_t left_out = 255;

    PlaneStack<const uint8_t> now, others[max_match_targets];
    MatchField motion;  ///< Without matches, the first of the others is the frame itself.
    /// Samples take turns among those from this one on, which evens out an encoder's kinds of frames.
    int first_target, targets;
    int stride;  ///< In pixels, a multiple of `cell`.
    /// One grid of samples below the other for each kind, with a channel for each plane. Each is twice the
    /// size of a normal deviate.
    Pixels samples;
    int black, white;  ///< Luma's levels.

    struct Detail {
        int fine, coarse;
        bool is_clipped;
    };
    HOST_DEVICE Detail detail_at(ConstPixels plane, int left, int top) const {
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
        detail.is_clipped = sum < (black + 3) * cell * cell || sum > (white - 3) * cell * cell;
        return detail;
    }

    struct Broad {
        int change;  ///< Of the step between the two halves of a square of four cells.
        bool is_flat;
        bool is_passed;  ///< By something blurred, or by a cut. Noise hardly changes the mean of a flat
                         ///< square.
    };
    HOST_DEVICE static Broad broad_at(ConstPixels own, ConstPixels other, int left, int top, BlockMatch shift,
                                      bool is_across) {
        constexpr int side = 2 * cell, area = side * side;
        if (greater(left, left + shift.x) + side > own.size.width ||
            greater(top, top + shift.y) + side > own.size.height || lesser(left + shift.x, top + shift.y) < 0)
            return {};
        int step = 0, sums = 0, squared_sums = 0, differences = 0, squared_differences = 0, squares = 0;
        UNROLL
        for (int y = 0; y < side; ++y) {
            const uint8_t *here = &own(left, top + y), *there = &other(left + shift.x, top + shift.y + y);
            UNROLL
            for (int x = 0; x < side; ++x) {
                const int sum = here[x] + there[x], difference = here[x] - there[x];
                step += (is_across ? x : y) < cell ? difference : -difference;
                sums += sum;
                squared_sums += sum * sum;
                differences += difference;
                squared_differences += difference * difference;
                squares += here[x] * here[x];
            }
        }
        // What both frames share is the scene. Where that has detail, a poor match would pass for noise.
        const int shared = squared_sums - sums * sums / area;
        constexpr int faint = 2 * area * 5 * 5, most = 2 * area * 10 * 10, most_shift = 8 * area;
        const int own_sum = (sums + differences) / 2;
        return {step,
                shared < lesser(faint + 3 * squared_differences, most) && magnitude(differences) < most_shift,
                squares - own_sum * own_sum / area < faint && magnitude(differences) > most_shift / 2};
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const int left = x * stride, top = y * stride, rows = samples.size.height / kinds;
        const int target = first_target + (x / 2 + y / 2) % (targets - first_target);
        const PlaneStack<const uint8_t> other = others[target];
        const BlockMatch shift =
            motion.matches != nullptr ? motion.at(left / match_side, top / match_side, target) : BlockMatch{};
        for (int kind = 0; kind < kinds; ++kind)
            samples(x, kind * rows + y, 3) = 0;  // Histograms load it too.
        bool is_clipped = false, is_flat = false, is_passed = false;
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
            // These take longest, and half as many are enough.
            const bool is_taken = plane == 0 ? (x + y) % 2 == 0 : is_flat;
            const Broad broad =
                is_taken ? broad_at(now[index], other[index], left, top, shift, y % 2 == 0) : Broad{};
            // Leaving those squares out would leave the motion of the rest to pass for noise, so they count
            // as none.
            is_passed |= plane == 0 && broad.is_passed;
            is_flat |= broad.is_flat || is_passed;
            store(broad_change, is_passed ? 0 : broad.change, 45);
            if (!is_flat) samples(x, broad_change * rows + y, plane) = left_out;
        }
    }
};

/// Runs once for each plane, and takes the medians of the samples.
struct EstimateNoise {
    const uint32_t* histograms[SampleNoise::kinds];
    int count;  ///< Of the samples of each kind.
    int other_frames;
    int stated;  ///< Luma's level if the user gives it, or else 0.
    NoiseLevel* levels;

    HOST_DEVICE int deviation(SampleNoise::Kind kind, int plane) const {
        const uint32_t* counts = histograms[kind] + 256 * plane;
        int below_median = (count - static_cast<int>(counts[SampleNoise::left_out])) / 2, bin = 0;
        if (below_median <= count / 200) return 0;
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

    /// The same for broad changes, where an encoder's key frames show in clean footage too. At a video's
    /// start, all frames lie on one side of the first key frame, so it takes more.
    HOST_DEVICE int beyond_faint(int level) const {
        const int faint = (other_frames < max_match_targets ? 17 : 14) << denoise_bits >> 3;
        return clamped(5 * (level - faint), 0, level);
    }

    HOST_DEVICE void operator()(int plane, int /*y*/) const {
        int fine = deviation(SampleNoise::fine, plane), coarse = deviation(SampleNoise::coarse, plane);
        if (other_frames > 0) {
            fine = lesser(fine, deviation(SampleNoise::fine_change, plane));
            coarse = lesser(coarse, deviation(SampleNoise::coarse_change, plane));
        } else if (plane == 0) {
            coarse = lesser(coarse, 5 * fine / 4);  // In a still, any more is taken for texture.
        }
        const int broad = other_frames > 0 ? deviation(SampleNoise::broad_change, plane) : 0;
        const int least = plane == 0 ? stated : stated / 4;
        NoiseLevel level{greater(beyond_clean(fine), least), greater(beyond_clean(coarse), least)};
        if (plane == 0 && stated > 0) level = {stated, stated};
        // Blotches come in bursts, and are broader than their measure, so they count for more than it says.
        if (stated == 0) level.blotches = greater(beyond_faint(broad) - level.coarse * 3 / 2, 0) * 7 / 4;
        levels[plane] = level;
    }
};

}  // namespace framelane
