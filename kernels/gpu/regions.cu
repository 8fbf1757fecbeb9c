#include "kernels/core/launch.cuh"
#include "kernels/gpu/per_pixel.cuh"

namespace framelane::gpu {
namespace {

/// A crowd has hundreds of small regions, and a launch for each would take longer than all their pixels.
struct RegionList {
    static constexpr int room = 96;

    Region regions[room];
    Rect cells[room];  ///< Those of the picture that each touches.
};

/// The blocks of one `z` share a region's rows.
template <class Sample>
__global__ void paint_regions_kernel(const __grid_constant__ PaintCover<Sample> paint,
                                     const __grid_constant__ RegionList list) {
    core::await_earlier_work();
    const Region region = list.regions[blockIdx.z];
    const Rect cells = list.cells[blockIdx.z], bounds = region.bounds;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= cells.height) return;
    for (int column = threadIdx.x; column < cells.width; column += blockDim.x)
        paint(cells.x + column, cells.y + row, [&](int x, int y) {
            return x >= bounds.x && y >= bounds.y && x < bounds.x + bounds.width &&
                   y < bounds.y + bounds.height && region.holds(x, y);
        });
}

template <class Sample>
struct PaintMasked {
    PaintCover<Sample> paint;
    ConstPixels mask;

    __device__ void operator()(int column, int row) const {
        paint(column, row, [&](int x, int y) { return mask(x, y) != 0; });
    }
};

template <class Sample>
void launch_painting(cudaStream_t stream, const PaintCover<Sample>& paint, std::span<const Region> regions,
                     ConstPixels mask) {
    if (mask) launch_per_pixel(stream, paint.dst.cells(), PaintMasked<Sample>{paint, mask});
    const dim3 block(64, 4);
    const int shift_x = paint.dst.shift_x, shift_y = paint.dst.shift_y;
    while (!regions.empty()) {
        const int count = std::min<int>(std::ssize(regions), RegionList::room);
        RegionList list{};
        int rows = 1;
        for (int i = 0; i < count; ++i) {
            list.regions[i] = regions[i];
            const Rect inside = intersection(regions[i].bounds, paint.dst.at[0].size);
            if (inside.empty()) continue;
            const int left = inside.x >> shift_x, top = inside.y >> shift_y;
            list.cells[i] = {left, top, ((inside.x + inside.width - 1) >> shift_x) + 1 - left,
                             ((inside.y + inside.height - 1) >> shift_y) + 1 - top};
            rows = std::max(rows, list.cells[i].height);
        }
        core::launch(paint_regions_kernel<Sample>, dim3(1, ceil_div<int>(rows, block.y), count), block, 0,
                     stream, paint, list);
        check_launch();
        regions = regions.subspan(count);
    }
}

}  // namespace

void CudaBackend::paint_regions(const CoverOp& op, std::span<const Region> regions, ConstPixels mask) {
    std::visit([&](const auto& paint) { launch_painting(stream(), paint, regions, mask); }, op);
}

}  // namespace framelane::gpu
