// The first pass of denoising, over time.
#pragma once

#include "kernels/ops/noise.hpp"
#include "kernels/ops/tile.hpp"

namespace framelane {

/// Blotches wider than a block are removed at a size this much smaller.
constexpr int blotch_scale = 4;

/// Planes with `denoise_bits`, with room for whole tiles.
struct FusedPlanes {
    PlaneStack<int16_t> planes;
    Pixels noise_left;  ///< The share of the noise's variance that remains, in 255ths.
};

/// Division of floats rounds alike on both backends, and that of integers does not vectorise.
HOST_DEVICE int rounded_ratio(int a, int b) {
    return (static_cast<int>(static_cast<float>(2 * a) / static_cast<float>(b)) + 1) >> 1;
}

/// Averages each pixel with its matches in other frames. A match counts as far as the 5x5 patches around
/// the two differ by no more than noise would, so what has changed leaves no ghost.
/// The GPU has a body of its own, in gpu/fuse_frames.cuh.
struct FuseFrames {
    static constexpr int side = match_side, halo = 2, stride = side + 2 * halo;
    static constexpr int area = stride * stride, inner = side * stride - 2 * halo;
    static constexpr int centre = halo * stride + halo;
    static constexpr int full_weight = 16;

    PlaneStack<const uint8_t> now, others[max_match_targets];
    int other_count;
    MatchField motion;
    const NoiseLevel* noise;
    FusedPlanes full, small;

    /// The weight falls from 1.2 times the distance that noise alone gives, to nothing at 2.7 times.
    struct Weighing {
        int too_far, per_distance;

        /// `variance` is the sum over the planes.
        HOST_DEVICE Weighing(int variance, NoiseLevel luma) {
            const int expected = 25 * 2 * (variance + luma.coarse * luma.coarse / 8) >> 2 * denoise_bits;
            too_far = expected * 27 / 10;
            per_distance = (full_weight << 20) / greater(expected * 3 / 2, 1);
        }

        /// Of a patch, from its sums of squared differences and of differences in luma.
        HOST_DEVICE int operator()(int squares, int change) const {
            // A faint thing that moves shows in the mean of a patch long before it does in the pixels.
            const int distance = squares + (change * change >> 3);
            return lesser(greater(too_far - distance, 0) * per_distance >> 20, int{full_weight});
        }
    };

    HOST_DEVICE static int mean_of(int sum, int weights) {
        return rounded_ratio(sum << denoise_bits, weights);
    }
    HOST_DEVICE static int noise_left_of(int squared_weights, int weights) {
        return rounded_ratio(255 * squared_weights, weights * weights);
    }

    /// Rows are taken as one long row, with the halo between them worked on in vain.
    struct Scratch {
        uint8_t own[3][area], other[3][area];
        int squares[area], row_sums[area];
        int16_t row_changes[area];
        uint16_t sums[3][inner], weights[inner], squared_weights[inner];
    };

    template <int Planes>
    HOST_DEVICE void add_frame(Scratch& s, int variance) const {
        tile_step<area>([&](int i, int /*y*/) {
            int sum = 0;
            UNROLL
            for (int plane = 0; plane < Planes; ++plane) {
                const auto difference = static_cast<int16_t>(s.own[plane][i] - s.other[plane][i]);
                sum += difference * difference;
            }
            s.squares[i] = sum;
        });
        tile_step<area - 2 * halo>([&](int i, int /*y*/) {
            s.row_sums[i] =
                s.squares[i] + s.squares[i + 1] + s.squares[i + 2] + s.squares[i + 3] + s.squares[i + 4];
            int change = 0;
            UNROLL
            for (int x = 0; x <= 2 * halo; ++x) change += s.own[0][i + x] - s.other[0][i + x];
            s.row_changes[i] = static_cast<int16_t>(change);
        });
        const Weighing weigh(variance, noise[0]);
        tile_step<inner>([&](int i, int /*y*/) {
            int distance = 0, change = 0;
            UNROLL
            for (int row = 0; row <= 2 * halo; ++row) {
                distance += s.row_sums[i + row * stride];
                change += s.row_changes[i + row * stride];
            }
            const auto weight = static_cast<uint16_t>(weigh(distance, change));
            s.weights[i] += weight;
            s.squared_weights[i] += weight * weight;
            UNROLL
            for (int plane = 0; plane < Planes; ++plane)
                s.sums[plane][i] += weight * s.other[plane][i + centre];
        });
    }

    template <class V, class Value>
    HOST_DEVICE static void store(Scratch& s, ImageView<V> large, ImageView<V> reduced, int column, int row,
                                  Value value_at) {
        tile_step<side, side>([&](int x, int y) {
            s.squares[y * side + x] = value_at(y * stride + x);
            (&large(column * side, row * side + y))[x] = static_cast<V>(s.squares[y * side + x]);
        });
        constexpr int cells = side / blotch_scale, cell_area = blotch_scale * blotch_scale;
        tile_step<cells, cells>([&](int x, int y) {
            int sum = cell_area / 2;
            UNROLL
            for (int i = 0; i < cell_area; ++i)
                sum += s.squares[(y * blotch_scale + i / blotch_scale) * side + x * blotch_scale +
                                 i % blotch_scale];
            reduced(column * cells + x, row * cells + y) = static_cast<V>(sum / cell_area);
        });
    }

    template <int Planes>
    HOST_DEVICE void fuse(Scratch& s, int column, int row) const {
        const int left = column * side, top = row * side;
        int variance = 0;
        for (int plane = 0; plane < Planes; ++plane) {
            load_square<stride>(s.own[plane], now[plane], left - halo, top - halo);
            variance += noise[plane].variance();
        }
        tile_step<inner>([&](int i, int /*y*/) {
            s.weights[i] = full_weight;
            s.squared_weights[i] = full_weight * full_weight;
            UNROLL
            for (int plane = 0; plane < Planes; ++plane)
                s.sums[plane][i] = full_weight * s.own[plane][i + centre];
        });
        for (int frame = 0; frame < other_count && variance > 0; ++frame) {
            const BlockMatch shift = motion.at(column, row, frame);
            for (int plane = 0; plane < Planes; ++plane)
                load_square<stride>(s.other[plane], others[frame][plane], left + shift.x - halo,
                                    top + shift.y - halo);
            add_frame<Planes>(s, variance);
        }
        for (int plane = 0; plane < Planes; ++plane)
            store(s, full.planes[plane], small.planes[plane], column, row,
                  [&](int i) { return mean_of(s.sums[plane][i], s.weights[i]); });
        store(s, full.noise_left, small.noise_left, column, row,
              [&](int i) { return noise_left_of(s.squared_weights[i], s.weights[i]); });
    }

    HOST_DEVICE void operator()(Scratch& scratch, int column, int row) const {
        if (now.count == 1)
            fuse<1>(scratch, column, row);
        else
            fuse<3>(scratch, column, row);
    }
};

}  // namespace framelane
