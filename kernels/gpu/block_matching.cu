#include "kernels/core/distance.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

constexpr int matching_warps = 4, match_pixels = match_side * match_side;

/// A block's pixels as a vector, in reading order.
struct BlockPixels {
    const uint8_t* corner;
    int pitch;

    __device__ uint8_t operator[](unsigned i) const {
        return corner[i / match_side * pitch + i % match_side];
    }
};

/// Each warp keeps one block in registers and searches for it. All its lanes take the same path.
__global__ void __launch_bounds__(matching_warps* core::warp_size)
    match_blocks_kernel(const __grid_constant__ BlockSearch search) {
    core::await_earlier_work();
    const MatchField& field = search.field;
    const int column = blockIdx.x * matching_warps + threadIdx.x / core::warp_size;
    const int row = blockIdx.y, target = blockIdx.z;
    if (column >= field.grid.width) return;
    const auto block_at = [](ConstPixels picture, int x, int y) {
        return BlockPixels{&picture(x, y), static_cast<int>(picture.pitch)};
    };
    const ConstPixels from = search.from, to = search.to[target];
    const core::CachedVector<uint8_t, match_pixels / core::warp_size, BlockPixels> block(
        block_at(from, field.start(column, from.size.width), field.start(row, from.size.height)),
        match_pixels, threadIdx.x % core::warp_size, core::warp_size);
    const BlockMatch match = search.find(column, row, target, [&](int x, int y) {
        return static_cast<int>(core::warp_distance(block, block_at(to, x, y), core::L1{}));
    });
    if (threadIdx.x % core::warp_size == 0) field.at(column, row, target) = match;
}

}  // namespace

void CudaBackend::match_blocks(const BlockSearch& search) {
    const dim3 grid(ceil_div(search.field.grid.width, matching_warps), search.field.grid.height,
                    search.targets);
    core::launch(match_blocks_kernel, grid, matching_warps * core::warp_size, 0, stream(), search);
    check_launch();
}

}  // namespace framelane::gpu
