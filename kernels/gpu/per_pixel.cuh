#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"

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
__global__ void per_row_kernel(Size size, Op op) {
    core::await_earlier_work();
    const int left = blockIdx.x * blockDim.x * positions_per_row_thread + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= size.height) return;
    const auto row = op.row(y);
#pragma unroll
    for (int i = 0; i < positions_per_row_thread; ++i)
        if (const int x = left + i * blockDim.x; x < size.width) row(x);
}

/// Enqueues `op(x, y)` or `op.row(y)(x)` for each position.
template <class Op>
void launch_per_pixel(cudaStream_t stream, Size size, const Op& op) {
    const dim3 block(64, 4);
    const auto grid = [&](int columns) {
        return dim3(ceil_div(size.width, columns), ceil_div(size.height, 4));
    };
    if constexpr (requires { op.row(0); })
        core::launch(per_row_kernel<Op>, grid(64 * positions_per_row_thread), block, 0, stream, size, op);
    else
        core::launch(per_pixel_kernel<Op>, grid(64), block, 0, stream, size, op);
    check_launch();
}

}  // namespace framelane::gpu
