// Element-wise transform of one or more pictures, with an optional mask.
#pragma once

#include <algorithm>

#include "kernels/core/chunk.cuh"
#include "kernels/core/launch.cuh"

namespace framelane::core {
namespace detail {

/// Each thread takes `Count` neighbouring elements of one row.
template <int Count, class Function, class Out, class... In>
__global__ void transform_kernel(Function function, ImageView<Out> dst, ConstPixels mask, bool aligned,
                                 ImageView<const In>... src) {
    await_earlier_work();
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * Count, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= dst.size.height) return;
    if (!aligned || x + Count > dst.row_length()) {
        for (int i = x; i < min(x + Count, dst.row_length()); ++i)
            if (!mask || mask(i, y) != 0) dst(i, y) = function(src(i, y)...);
        return;
    }
    const auto apply = [&](const auto&... chunks) {
        Chunk<Out, Count> out;
#pragma unroll
        for (int i = 0; i < Count; ++i) out.at[i] = function(chunks.at[i]...);
        return out;
    };
    auto out = apply(load_chunk<Count>(&src(x, y))...);
    if (mask) {
        const auto chosen = load_chunk<Count>(&mask(x, y));
        const auto old = load_chunk<Count>(&dst(x, y));
#pragma unroll
        for (int i = 0; i < Count; ++i)
            if (chosen.at[i] == 0) out.at[i] = old.at[i];
    }
    *reinterpret_cast<Chunk<Out, Count>*>(&dst(x, y)) = out;
}

}  // namespace detail

/// Enqueues `dst = function(src...)` for every element; where `mask` has a zero, `dst` keeps its value.
/// The host calls. Elements have 1, 2 or 4 bytes, and all views have rows of equally many. `dst` may be one
/// of the sources. Accesses are 16 bytes wide when every view is aligned to that.
template <class Function, class Out, class... In>
void transform(cudaStream_t stream, Function function, ImageView<Out> dst, ConstPixels mask,
               ImageView<const In>... src) {
    constexpr int count = 16 / std::max({sizeof(Out), sizeof(In)...});
    const bool aligned = dst.aligned_to(count * sizeof(Out)) && mask.aligned_to(count) &&
                         (src.aligned_to(count * sizeof(In)) && ...);
    const dim3 block(32, 8), grid(ceil_div(dst.row_length(), 32 * count), ceil_div(dst.size.height, 8));
    launch(detail::transform_kernel<count, Function, Out, In...>, grid, block, 0, stream, function, dst, mask,
           aligned, src...);
}

}  // namespace framelane::core
