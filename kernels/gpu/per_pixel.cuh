#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/ops/planes.hpp"

namespace framelane::gpu {

template <class Op>
__global__ void per_pixel_kernel(Size size, Op op) {
    core::await_earlier_work();
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size.width && y < size.height) op(x, y);
}

/// For an operation that finds its rows first, a thread takes this many positions to share that work.
constexpr int positions_per_row_thread = 4;

template <class Op>
__device__ void run_in_row(const Op& op, Size size, int y) {
    const int left = blockIdx.x * blockDim.x * positions_per_row_thread + threadIdx.x;
    if (left >= size.width || y >= size.height) return;
    const auto row = [&] {
        if constexpr (requires { op.row(0); })
            return op.row(y);
        else
            return [&](int x) { op(x, y); };
    }();
#pragma unroll
    for (int i = 0; i < positions_per_row_thread; ++i)
        if (const int x = left + i * blockDim.x; x < size.width) row(x);
}

template <class Op>
__global__ void per_row_kernel(Size size, Op op) {
    core::await_earlier_work();
    run_in_row(op, size, blockIdx.y * blockDim.y + threadIdx.y);
}

/// A grid that has the blocks of one plane below those of the other.
template <class Op>
struct PlaneGrid {
    OnPlanes<Op> ops;
    int tops[4] = {};

    PlaneGrid(const OnPlanes<Op>& planes, int rows_of_block) : ops(planes) {
        for (int i = 0; i < 3; ++i)
            tops[i + 1] = tops[i] + ceil_div(ops.at[i].dst.size.height, rows_of_block);
    }

    __device__ int plane() const { return blockIdx.y < tops[1] ? 0 : blockIdx.y < tops[2] ? 1 : 2; }
    __device__ int block_row() const { return blockIdx.y - tops[plane()]; }
};

template <class Op>
__global__ void per_plane_kernel(const __grid_constant__ PlaneGrid<Op> grid) {
    core::await_earlier_work();
    const Op op = grid.ops.at[grid.plane()];
    run_in_row(op, op.dst.size, grid.block_row() * blockDim.y + threadIdx.y);
}

/// Enqueues `op(x, y)` or `op.row(y)(x)` for each position.
template <class Op>
void launch_per_pixel(cudaStream_t stream, Size size, const Op& op) {
    // Few positions go into small blocks, or most multiprocessors would get none.
    const int columns = size.area() < 1 << 14 ? 32 : 64, rows = columns == 32 ? 1 : 4;
    const dim3 block(columns, rows);
    const auto grid = [&](int each) {
        return dim3(ceil_div(size.width, columns * each), ceil_div(size.height, rows));
    };
    if constexpr (requires { op.row(0); })
        core::launch(per_row_kernel<Op>, grid(positions_per_row_thread), block, 0, stream, size, op);
    else
        core::launch(per_pixel_kernel<Op>, grid(1), block, 0, stream, size, op);
    check_launch();
}

template <class Op>
void launch_per_pixel(cudaStream_t stream, Size size, const OnPlanes<Op>& ops) {
    const PlaneGrid grid(ops, 4);
    core::launch(per_plane_kernel<Op>,
                 dim3(ceil_div(size.width, 64 * positions_per_row_thread), grid.tops[3]), dim3(64, 4), 0,
                 stream, grid);
    check_launch();
}

}  // namespace framelane::gpu
