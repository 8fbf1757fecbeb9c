// Brings part of a picture into shared memory, with its border.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/border.hpp"
#include "kernels/core/warp.cuh"
#include "kernels/image.hpp"

namespace framelane::gpu {

/// Bytes `x` to `x + 3` of a row, which may lie outside it. `row` is null for a constant border.
template <int Channels>
__device__ unsigned bordered_word(const uint8_t* row, int x, int width, Border border) {
    if (row == nullptr) return 0;
    if constexpr (Channels == 4) {
        const int column = border_index(x >> 2, width, border);
        return column < 0 ? 0 : reinterpret_cast<const unsigned*>(row)[column];
    } else {
        unsigned word = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i)
            if (const int column = border_index(x + i, width, border); column >= 0)
                word |= row[column] << 8 * i;
        return word;
    }
}

/// All `Threads` threads of a block call, and then see `rows` rows of `chunks` times 16 bytes in `tile`,
/// taken from row `top` and byte `left`, a multiple of 16. Bytes more than `reach` pixels outside are left
/// unset.
template <int Channels, int Threads>
__device__ void load_tile(uint4* tile, int rows, int chunks, ConstPixels src, int left, int top, int reach,
                          Border border) {
    const int row_bytes = src.size.width * Channels;
    const auto source_row = [&](int row) -> const uint8_t* {
        const int y = border_index(top + row, src.size.height, border);
        return y < 0 ? nullptr : src.row(y);
    };

    // Chunks that lie wholly inside the rows are copied as they are.
    const int first = left < 0 ? -left / 16 : 0;
    const int end = src.aligned_to(16) ? clamped((row_bytes - left) / 16, first, chunks) : first;
    for (int i = core::thread_rank(); i < rows * chunks; i += Threads) {
        const int chunk = i % chunks;
        if (chunk < first || chunk >= end) continue;
        if (const uint8_t* row = source_row(i / chunks))
            __pipeline_memcpy_async(tile + i, row + left + 16 * chunk, 16);
        else
            tile[i] = {};
    }
    __pipeline_commit();

    // What is needed on either side of them goes word by word, spread over all threads.
    const int start = max(floor_div(-reach * Channels - left, 4), 0);
    const int before = max(4 * first - start, 0);
    const int after = max(min(ceil_div(row_bytes + reach * Channels - left, 4), 4 * chunks) - 4 * end, 0);
    for (int i = core::thread_rank(); i < rows * (before + after); i += Threads) {
        const int row = i / (before + after), nth = i % (before + after);
        const int word = nth < before ? start + nth : 4 * end + nth - before;
        reinterpret_cast<unsigned*>(tile + row * chunks)[word] =
            bordered_word<Channels>(source_row(row), left + 4 * word, src.size.width, border);
    }
    __pipeline_wait_prior(0);
    __syncthreads();
}

}  // namespace framelane::gpu
