// Wide memory accesses, with a plain path for views that are not aligned and for the ends of rows.
#pragma once

#include "kernels/image.hpp"

namespace framelane::core {

/// Neighbouring elements that move in one access of at most 16 bytes.
template <class T, int Count = 16 / sizeof(T)>
struct alignas(sizeof(T) * Count) Chunk {
    static constexpr int count = Count;
    T at[Count];
};

/// Reads from `address`, which is aligned to the chunk's size. It goes through a built-in vector type,
/// because the compiler would split a struct of bytes into single loads.
template <int Count, class T>
__device__ Chunk<T, Count> load_chunk(const T* address) {
    constexpr size_t bytes = sizeof(T) * Count;
    static_assert(bytes == 4 || bytes == 8 || bytes == 16);
    using Wide = std::conditional_t<bytes == 16, uint4, std::conditional_t<bytes == 8, uint2, unsigned>>;
    const Wide wide = *reinterpret_cast<const Wide*>(address);
    Chunk<T, Count> chunk;
    memcpy(&chunk, &wide, bytes);
    return chunk;
}

/// Writes to row `y` from element `x`, a multiple of the chunk's length, and never past the row's end.
template <class T, int Count>
__device__ void store_chunk(ImageView<T> dst, int x, int y, const Chunk<T, Count>& chunk) {
    if (dst.aligned_to(sizeof(chunk)) && x + Count <= dst.row_length()) {
        *reinterpret_cast<Chunk<T, Count>*>(&dst(x, y)) = chunk;
        return;
    }
#pragma unroll
    for (int i = 0; i < Count; ++i)
        if (x + i < dst.row_length()) dst(x + i, y) = chunk.at[i];
}

/// Deals the elements of `src` out over a one-dimensional grid, all of whose threads call. Each element
/// goes once either to `on_chunk(chunk, x, y)` or to `on_element(element, x, y)`.
template <class T, class OnChunk, class OnElement>
__device__ void visit_image(ImageView<const T> src, OnChunk on_chunk, OnElement on_element) {
    constexpr unsigned count = Chunk<T>::count, batch = 4;
    const unsigned first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    const unsigned per_row = src.aligned_to(sizeof(Chunk<T>)) ? src.row_length() / count : 0;
    const unsigned chunks = per_row * src.size.height;
    for (unsigned start = first; start < chunks; start += batch * threads) {
        // All loads of a batch are issued before the first is used.
        Chunk<T> loaded[batch];
        unsigned x[batch], y[batch];
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) {
            const unsigned index = start + i * threads;
            y[i] = index / per_row;
            x[i] = (index - y[i] * per_row) * count;
            if (index < chunks) loaded[i] = load_chunk<count>(&src(x[i], y[i]));
        }
#pragma unroll
        for (unsigned i = 0; i < batch; ++i)
            if (start + i * threads < chunks) on_chunk(loaded[i], x[i], y[i]);
    }
    const unsigned rest = src.row_length() - per_row * count;
    for (unsigned index = first; index < rest * src.size.height; index += threads) {
        const int x = per_row * count + index % rest, y = index / rest;
        on_element(src(x, y), x, y);
    }
}

}  // namespace framelane::core
