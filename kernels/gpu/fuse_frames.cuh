// `FuseFrames` with four pixels in each thread's registers. In steps through shared memory it is bound by
// that.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/ops/fuse_frames.hpp"

namespace framelane::gpu::fusing {

constexpr int side = FuseFrames::side, halo = FuseFrames::halo, groups = side / 4;
/// Two tiles fill whole warps.
constexpr int threads_for_tile = FuseFrames::stride * groups, tiles_in_block = 2;

/// A thread's four pixels, and two on either side.
struct Eight {
    unsigned low, high;

    __device__ static Eight at(ConstPixels plane, int x, int y) {
        const uint8_t* row = plane.row(clamped(y, 0, plane.size.height - 1));
        if (x >= 4 && x + 12 <= plane.size.width) {
            const unsigned offset = reinterpret_cast<uintptr_t>(row + x) % 4;
            const auto* words = reinterpret_cast<const unsigned*>(row + x - offset);
            return {__funnelshift_r(words[0], words[1], 8 * offset),
                    __funnelshift_r(words[1], words[2], 8 * offset)};
        }
        unsigned words[2] = {};
#pragma unroll
        for (int i = 0; i < 8; ++i)
            words[i / 4] |= unsigned{row[clamped(x + i, 0, plane.size.width - 1)]} << i % 4 * 8;
        return {words[0], words[1]};
    }

    __device__ int centre(int i) const {
        return static_cast<int>(__byte_perm(low, high, 0x5432) >> 8 * i & 255);
    }

    /// Adds to each of four `sums` the products of this and `factors` over its five bytes.
    __device__ void add_windows(Eight factors, int (&sums)[4]) const {
#pragma unroll
        for (int i = 0; i < 4; ++i)
            sums[i] = static_cast<int>(
                __dp4a(low & ~0U << 8 * i, factors.low,
                       __dp4a(high & ~0U >> 8 * (3 - i), factors.high, static_cast<unsigned>(sums[i]))));
    }
};

/// Writes the thread's pixels, and a pixel of the small picture for each four rows.
template <class Value>
__device__ void store(const int (&values)[4], ImageView<Value> large, ImageView<Value> small, int x, int y,
                      bool is_inside, int* row_sums) {
    *row_sums = values[0] + values[1] + values[2] + values[3];
    __syncthreads();
    if (!is_inside) return;
#pragma unroll
    for (int i = 0; i < 4; ++i) large(x + i, y) = static_cast<Value>(values[i]);
    static_assert(blotch_scale == 4);
    if (y % 4 == 0)
        small(x / 4, y / 4) = static_cast<Value>(
            (row_sums[0] + row_sums[groups] + row_sums[2 * groups] + row_sums[3 * groups] + 8) / 16);
}

template <int Planes>
__global__ void __launch_bounds__(threads_for_tile* tiles_in_block)
    kernel(const __grid_constant__ FuseFrames op, int columns) {
    __shared__ int4 row_squares[2][threads_for_tile * tiles_in_block],
        row_changes[2][threads_for_tile * tiles_in_block];
    __shared__ int to_reduce[Planes + 1][threads_for_tile * tiles_in_block];
    core::await_earlier_work();
    const int thread = threadIdx.x, wanted_column = blockIdx.x * tiles_in_block + thread / threads_for_tile;
    const int column = min(wanted_column, columns - 1), row = thread % threads_for_tile / groups - halo;
    const int x = column * side + thread % groups * 4, y = blockIdx.y * side + row;
    const bool is_inside = row >= 0 && row < side && column == wanted_column;

    constexpr Eight ones{0x01010101, 0x01010101};
    Eight own[Planes];
    int variance = 0, own_levels[4] = {}, sums[Planes][4], weights[4], squared_weights[4];
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
        own[plane] = Eight::at(op.now[plane], x - halo, y);
        variance += op.noise[plane].variance();
    }
    own[0].add_windows(ones, own_levels);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        weights[i] = FuseFrames::full_weight;
        squared_weights[i] = weights[i] * weights[i];
#pragma unroll
        for (int plane = 0; plane < Planes; ++plane) sums[plane][i] = weights[i] * own[plane].centre(i);
    }

    const FuseFrames::Weighing weigh(variance, op.noise[0]);
    for (int frame = 0; frame < op.other_count && variance > 0; ++frame) {
        const BlockMatch& shift = op.motion.at(column, blockIdx.y, frame);
        Eight other[Planes];
        int squares[4] = {}, levels_there[4] = {};
#pragma unroll
        for (int plane = 0; plane < Planes; ++plane) {
            other[plane] = Eight::at(op.others[frame][plane], x + shift.x - halo, y + shift.y);
            const Eight gaps{__vabsdiffu4(own[plane].low, other[plane].low),
                             __vabsdiffu4(own[plane].high, other[plane].high)};
            gaps.add_windows(gaps, squares);
        }
        other[0].add_windows(ones, levels_there);
        // The two buffers take turns, so that one barrier serves a frame.
        int4 *own_squares = &row_squares[frame % 2][thread], *own_changes = &row_changes[frame % 2][thread];
        *own_squares = {squares[0], squares[1], squares[2], squares[3]};
        *own_changes = {own_levels[0] - levels_there[0], own_levels[1] - levels_there[1],
                        own_levels[2] - levels_there[2], own_levels[3] - levels_there[3]};
        __syncthreads();
        if (!is_inside) continue;

        int distances[4] = {}, changes[4] = {};
        const auto add = [](int4 more, int(&totals)[4]) {
            totals[0] += more.x;
            totals[1] += more.y;
            totals[2] += more.z;
            totals[3] += more.w;
        };
#pragma unroll
        for (int dy = -halo; dy <= halo; ++dy) {
            add(own_squares[dy * groups], distances);
            add(own_changes[dy * groups], changes);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const int weight = weigh(distances[i], changes[i]);
            weights[i] += weight;
            squared_weights[i] += weight * weight;
#pragma unroll
            for (int plane = 0; plane < Planes; ++plane) sums[plane][i] += weight * other[plane].centre(i);
        }
    }

    int results[4];
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
#pragma unroll
        for (int i = 0; i < 4; ++i) results[i] = FuseFrames::mean_of(sums[plane][i], weights[i]);
        store(results, op.full.planes[plane], op.small.planes[plane], x, y, is_inside,
              &to_reduce[plane][thread]);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) results[i] = FuseFrames::noise_left_of(squared_weights[i], weights[i]);
    store(results, op.full.noise_left, op.small.noise_left, x, y, is_inside, &to_reduce[Planes][thread]);
}

}  // namespace framelane::gpu::fusing
