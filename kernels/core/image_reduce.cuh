// Kernels that reduce a picture to a scalar, to a value per row or to a value per column.
//
// A reducer has a `Value` type, `identity()`, `of(element, index)` with the index counted in reading order,
// and an associative, commutative `Op`. It may add `add_chunk(value, chunk, index)` as a quicker way to
// take 16 bytes. An optional mask has a byte per element, and zero leaves the element out; where all are
// left out the result is the identity. A launch of the same shape on the same view repeats bit for bit.
#pragma once

#include "kernels/core/chunk.cuh"
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"

namespace framelane::core {

template <class Reducer, class T>
__device__ void add_element(typename Reducer::Value& value, T element, ConstPixels mask, int x, int y,
                            int width) {
    if (!mask || mask(x, y) != 0) value = typename Reducer::Op{}(value, Reducer::of(element, y * width + x));
}

/// Launch with a one-dimensional grid of at most `GridWorkspace::max_blocks` one-dimensional blocks.
template <class Reducer, class T, class Result>
__global__ void reduce_to_scalar(ImageView<const T> src, ConstPixels mask, GridWorkspace workspace,
                                 Result* result) {
    await_earlier_work();
    const int width = src.row_length();
    auto value = Reducer::identity();
    const auto on_element = [&](T element, int x, int y) {
        add_element<Reducer>(value, element, mask, x, y, width);
    };
    const auto on_chunk = [&](const Chunk<T>& chunk, int x, int y) {
        if constexpr (requires { Reducer::add_chunk(value, chunk, 0); }) {
            if (!mask) return Reducer::add_chunk(value, chunk, y * width + x);
        }
#pragma unroll
        for (int i = 0; i < Chunk<T>::count; ++i) on_element(chunk.at[i], x + i, y);
    };
    visit_image(src, on_chunk, on_element);
    grid_reduce(value, typename Reducer::Op{}, Reducer::identity(), workspace, result);
}

/// Launch with one block per row.
template <class Reducer, class T>
__global__ void reduce_each_row(ImageView<const T> src, ConstPixels mask, typename Reducer::Value* results) {
    __shared__ BlockScratch<typename Reducer::Value> scratch;
    await_earlier_work();
    const int width = src.row_length(), y = blockIdx.x;
    auto value = Reducer::identity();
    for (int x = thread_rank(); x < width; x += block_threads())
        add_element<Reducer>(value, src(x, y), mask, x, y, width);
    value = block_reduce(value, typename Reducer::Op{}, scratch);
    if (thread_rank() == 0) results[y] = value;
}

/// Launch with one block of 32 x 32 threads per 32 columns.
template <class Reducer, class T>
__global__ void __launch_bounds__(warp_size* warp_size)
    reduce_each_column(ImageView<const T> src, ConstPixels mask, typename Reducer::Value* results) {
    __shared__ BlockScratch<typename Reducer::Value> columns[warp_size];
    await_earlier_work();
    const int width = src.row_length(), left = blockIdx.x * warp_size;
    auto value = Reducer::identity();
    if (const int x = left + threadIdx.x; x < width)
        for (int y = threadIdx.y; y < src.size.height; y += warp_size)
            add_element<Reducer>(value, src(x, y), mask, x, y, width);

    // Warps read along rows; transposed, each warp finishes one column.
    columns[threadIdx.x][threadIdx.y] = value;
    __syncthreads();
    value = warp_reduce(columns[threadIdx.y][threadIdx.x], typename Reducer::Op{});
    if (const int x = left + threadIdx.y; threadIdx.x == 0 && x < width) results[x] = value;
}

}  // namespace framelane::core
