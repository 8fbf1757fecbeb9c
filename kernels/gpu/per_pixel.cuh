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

/// Enqueues `op(x, y)` with a thread for each position.
template <class Op>
void launch_per_pixel(cudaStream_t stream, Size size, const Op& op) {
    const dim3 block(64, 4), grid(ceil_div(size.width, 64), ceil_div(size.height, 4));
    core::launch(per_pixel_kernel<Op>, grid, block, 0, stream, size, op);
    check_launch();
}

}  // namespace framelane::gpu
