// The frame of every filter with a small, fixed window. A thread walks down a column four bytes wide: it
// prepares each row of the window once, keeps the prepared rows in registers, and combines them.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/gpu/packed.cuh"
#include "kernels/gpu/tile.cuh"

namespace framelane::gpu {

/// An operation derives from this and adds a `Row` type, `Row prepare(const unsigned* words)` with `words`
/// at its own bytes in a source row, and `unsigned combine(const Row* window)`, which may also take its x and
/// y.
template <int Channels, int Radius, int RowsPerThread = 8, int Step = 1>
struct Stencil {
    static constexpr int channels = Channels, radius = Radius, rows_per_thread = RowsPerThread;
    static constexpr int step = Step;  ///< Source pixels per output pixel.
    static constexpr int side = 2 * Radius + 1;

    /// The four bytes `pixels` to the right.
    __device__ static unsigned neighbour(const unsigned* words, int pixels) {
        return word_at(words, pixels * Channels);
    }
};

constexpr int stencil_columns = 64, stencil_bands = 4;

template <class Op>
__global__ void __launch_bounds__(stencil_columns* stencil_bands)
    stencil_kernel(const __grid_constant__ Op op, ConstPixels src, Pixels dst, Border border) {
    constexpr int halo = round_up(Op::radius * Op::channels, 16);
    constexpr int chunks = (4 * stencil_columns * Op::step + 2 * halo) / 16;
    constexpr int own_rows = (Op::rows_per_thread - 1) * Op::step + Op::side;
    constexpr int rows = own_rows + (stencil_bands - 1) * Op::rows_per_thread * Op::step;
    __shared__ uint4 tile[rows * chunks];
    core::await_earlier_work();

    const int left = blockIdx.x * 4 * stencil_columns, top = blockIdx.y * stencil_bands * Op::rows_per_thread;
    load_tile<Op::channels, stencil_columns * stencil_bands>(tile, rows, chunks, src, left * Op::step - halo,
                                                             top * Op::step - Op::radius, Op::radius, border);

    const int x = left + 4 * threadIdx.x, y = top + threadIdx.y * Op::rows_per_thread;
    const int row_bytes = dst.size.width * Op::channels;
    if (x >= row_bytes || y >= dst.size.height) return;
    const unsigned* words =
        reinterpret_cast<const unsigned*>(tile + threadIdx.y * Op::rows_per_thread * Op::step * chunks) +
        halo / 4 + threadIdx.x * Op::step;

    typename Op::Row prepared[own_rows];
    unsigned out[Op::rows_per_thread];
#pragma unroll
    for (int row = 0; row < own_rows; ++row) {
        prepared[row] = op.prepare(words + row * chunks * 4);
        if (const int first = row - 2 * Op::radius; first >= 0 && first % Op::step == 0) {
            if constexpr (requires { op.combine(prepared, x, y); })
                out[first / Op::step] = op.combine(prepared + first, x, y + first / Op::step);
            else
                out[first / Op::step] = op.combine(prepared + first);
        }
    }

    if (dst.aligned_to(4) && x + 4 <= row_bytes && y + Op::rows_per_thread <= dst.size.height) {
#pragma unroll
        for (int i = 0; i < Op::rows_per_thread; ++i) *reinterpret_cast<unsigned*>(&dst(x, y + i)) = out[i];
        return;
    }
#pragma unroll
    for (int i = 0; i < Op::rows_per_thread; ++i)
        if (y + i < dst.size.height) store_word(dst, x, y + i, out[i]);
}

template <class Op>
void launch_stencil(cudaStream_t stream, const Op& op, ConstPixels src, Pixels dst, Border border) {
    const dim3 grid(ceil_div(dst.row_length(), 4 * stencil_columns),
                    ceil_div(dst.size.height, stencil_bands * Op::rows_per_thread));
    core::launch(stencil_kernel<Op>, grid, dim3(stencil_columns, stencil_bands), 0, stream, op, src, dst,
                 border);
    check_launch();
}

/// Calls `function` with a picture's channel count as a constant.
template <class Function>
void with_channels(ConstPixels picture, Function function) {
    if (picture.channels == 1)
        function(std::integral_constant<int, 1>{});
    else
        function(std::integral_constant<int, 4>{});
}

}  // namespace framelane::gpu
