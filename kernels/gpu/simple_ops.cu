#include "kernels/core/transform.cuh"
#include "kernels/gpu/fuse_frames.cuh"
#include "kernels/gpu/per_pixel.cuh"

namespace framelane::gpu {
namespace {

template <class Function>
void launch(cudaStream_t stream, const Unary<Function>& op) {
    core::transform(stream, op.function, op.dst, op.mask, op.src);
}

template <class Function>
void launch(cudaStream_t stream, const Binary<Function>& op) {
    core::transform(stream, op.function, op.dst, op.mask, op.src, op.other);
}

template <class Op>
__global__ void __launch_bounds__(threads_per_tile) per_tile_kernel(const __grid_constant__ Op op) {
    __shared__ typename Op::Scratch scratch;
    core::await_earlier_work();
    op(scratch, blockIdx.x, blockIdx.y);
}

template <class Op>
void launch_per_tile(cudaStream_t stream, Size tiles, const Op& op) {
    core::launch(per_tile_kernel<Op>, dim3(tiles.width, tiles.height), threads_per_tile, 0, stream, op);
    check_launch();
}

void launch_per_tile(cudaStream_t stream, Size tiles, const FuseFrames& op) {
    using namespace fusing;
    core::launch(op.now.count == 1 ? kernel<1> : kernel<3>,
                 dim3(ceil_div(tiles.width, tiles_in_block), tiles.height), threads_for_tile * tiles_in_block,
                 0, stream, op, tiles.width);
    check_launch();
}

constexpr int turned_side = 32, turning_rows = 8;

/// A tile goes through shared memory, so that a warp reads along one row and writes along one.
template <class Sample>
__global__ void transpose_kernel(const __grid_constant__ PlaneGrid<Reorient<Sample>> grid) {
    __shared__ int tile[turned_side][turned_side + 1];
    core::await_earlier_work();
    const Reorient<Sample> op = grid.ops.at[grid.plane()];
    const Size size = op.dst.size;
    const int left = blockIdx.x * turned_side, top = grid.block_row() * turned_side, lane = threadIdx.x;
    if (left >= size.width) return;
#pragma unroll
    for (int step = 0; step < turned_side; step += turning_rows)
        if (const int i = step + threadIdx.y; left + i < size.width && top + lane < size.height)
            tile[i][lane] = op.pixel_for(left + i, top + lane);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < turned_side; step += turning_rows)
        if (const int i = step + threadIdx.y; left + lane < size.width && top + i < size.height)
            op.dst(left + lane, top + i) = static_cast<Sample>(tile[lane][i]);
}

template <class Op>
void launch(cudaStream_t stream, Size size, const Op& op) {
    launch_per_pixel(stream, size, op);
}

template <class Sample>
void launch(cudaStream_t stream, Size size, const OnPlanes<Reorient<Sample>>& ops) {
    if (!ops.at[0].orientation.transpose) return launch_per_pixel(stream, size, ops);
    const PlaneGrid grid(ops, turned_side);
    core::launch(transpose_kernel<Sample>, dim3(ceil_div(size.width, turned_side), grid.tops[3]),
                 dim3(turned_side, turning_rows), 0, stream, grid);
    check_launch();
}

}  // namespace

void CudaBackend::for_each_tile(Size tiles, const TileOp& op) {
    std::visit([&](const auto& functor) { launch_per_tile(stream(), tiles, functor); }, op);
}

void CudaBackend::run_transform(const Transform& transform) {
    std::visit([&](const auto& op) { launch(stream(), op); }, transform);
    check_launch();
}

void CudaBackend::for_each_pixel(Size size, const PixelOp& op) {
    std::visit([&](const auto& functor) { launch(stream(), size, functor); }, op);
}

}  // namespace framelane::gpu
