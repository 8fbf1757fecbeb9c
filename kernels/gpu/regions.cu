#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

/// A crowd has hundreds of small regions, and a launch for each would take longer than all their pixels.
struct RegionList {
    static constexpr int room = 96;

    Region regions[room];
    Rect insides[room];
};

/// The blocks of one `z` share a region's rows.
__global__ void copy_regions_kernel(ConstPixels src, Pixels dst, const __grid_constant__ RegionList list) {
    core::await_earlier_work();
    const CopyRegion copy{src, dst, list.regions[blockIdx.z], list.insides[blockIdx.z]};
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= copy.inside.height) return;
    for (int x = threadIdx.x; x < copy.inside.width; x += blockDim.x) copy(x, y);
}

}  // namespace

void CudaBackend::copy_regions(ConstPixels src, Pixels dst, std::span<const Region> regions) {
    const dim3 block(64, 4);
    while (!regions.empty()) {
        const int count = std::min<int>(std::ssize(regions), RegionList::room);
        RegionList list{};
        int rows = 1;
        for (int i = 0; i < count; ++i) {
            list.regions[i] = regions[i];
            list.insides[i] = intersection(regions[i].bounds, dst.size);
            rows = std::max(rows, list.insides[i].height);
        }
        core::launch(copy_regions_kernel, dim3(1, ceil_div<int>(rows, block.y), count), block, 0, stream(),
                     src, dst, list);
        check_launch();
        regions = regions.subspan(count);
    }
}

}  // namespace framelane::gpu
