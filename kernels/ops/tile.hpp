// Operations that work through a tile in several steps, with scratch memory of their own.
//
// On a GPU a block of threads shares each step, and the scratch is shared memory. On the CPU a step is a loop
// that the compiler vectorises.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

constexpr int threads_per_tile = 128;

/// Only a loop needs the values for neighbouring `x` side by side in memory.
#ifdef __CUDA_ARCH__
constexpr bool steps_are_loops = false;
#else
constexpr bool steps_are_loops = true;
#endif

/// One step. No call of `work(x, y)` may read what another writes, but the next step sees it all.
template <int Width, int Height = 1, class Work>
HOST_DEVICE void tile_step(Work work) {
#ifdef __CUDA_ARCH__
    UNROLL
    for (int first = 0; first < Width * Height; first += threads_per_tile)
        if (const unsigned i = first + threadIdx.x; i < Width * Height) work(i % Width, i / Width);
    __syncthreads();
#else
    for (int y = 0; y < Height; ++y) {
        INDEPENDENT
        for (int x = 0; x < Width; ++x) work(x, y);
    }
#endif
}

/// A step that copies a square of `src`, whose outermost pixels repeat beyond its edges.
template <int Side, class T>
HOST_DEVICE void load_square(T* square, ImageView<const T> src, int left, int top) {
    const Size size = src.size;
    if (left >= 0 && top >= 0 && left + Side <= size.width && top + Side <= size.height) {
        const T* corner = &src(left, top);
        const auto stride = static_cast<int>(src.pitch / sizeof(T));
        tile_step<Side, Side>([=](int x, int y) { square[y * Side + x] = (corner + y * stride)[x]; });
        return;
    }
    tile_step<Side, Side>([=](int x, int y) {
        square[y * Side + x] =
            src(clamped(left + x, 0, size.width - 1), clamped(top + y, 0, size.height - 1));
    });
}

}  // namespace framelane
