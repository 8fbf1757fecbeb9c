// Histograms, and the tables made from them. Kernels that make a table have one thread per level.
#include "kernels/core/chunk.cuh"
#include "kernels/core/grid.cuh"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

constexpr int counting_threads = 1024;

__device__ void count(unsigned* bins, uint8_t level) {
    atomicAdd(bins + level, 1);
}

__device__ void count(unsigned* bins, Rgba pixel) {
    count(bins, pixel.r), count(bins + levels, pixel.g), count(bins + 2 * levels, pixel.b);
}

template <class Pixel, int Bins>
__global__ void __launch_bounds__(counting_threads)
    count_levels(ImageView<const Pixel> src, unsigned* totals, unsigned* ticket, uint32_t* result) {
    __shared__ unsigned bins[Bins];
    const int bin = threadIdx.x;
    if (bin < Bins) bins[bin] = 0;
    __syncthreads();
    core::visit_image(
        src,
        [&](const core::Chunk<Pixel>& chunk, int /*x*/, int /*y*/) {
#pragma unroll
            for (const Pixel pixel : chunk.at) count(bins, pixel);
        },
        [&](Pixel pixel, int /*x*/, int /*y*/) { count(bins, pixel); });
    __syncthreads();
    if (bin < Bins && bins[bin] != 0) atomicAdd(totals + bin, bins[bin]);
    if (core::arrives_last(ticket) && bin < Bins) result[bin] = atomicExch(totals + bin, 0);
}

__global__ void make_equalization_table(const uint32_t* counts, uint8_t* table) {
    __shared__ core::BlockScratch<uint32_t> sums;
    __shared__ core::BlockScratch<int> lowest;
    const int level = threadIdx.x;
    const auto scanned = core::block_scan(counts[level], core::Sum{}, 0U, sums);
    const int darkest = core::block_all_reduce(counts[level] != 0 ? level : levels - 1, core::Min{}, lowest);
    table[level] = equalized_level(level, scanned.inclusive, counts[darkest], scanned.total);
}

__global__ void make_otsu_table(const uint32_t* counts, bool invert, int* result, uint8_t* table) {
    __shared__ core::BlockScratch<Population> sums;
    __shared__ core::BlockScratch<core::Located<double>> candidates;
    const int level = threadIdx.x;
    const Population own{counts[level], int64_t{level} * counts[level]};
    const auto dark = core::block_scan(own, core::Sum{}, Population{}, sums);
    const core::Located<double> candidate{separation(dark.inclusive, dark.total), level};
    const int best = core::block_all_reduce(candidate, core::Greatest{}, candidates).index;
    table[level] = Threshold{{}, best, invert}(static_cast<uint8_t>(level));
    if (level == 0) *result = best;
}

/// Blocks along x are tiles, and along y share a tile's rows.
__global__ void __launch_bounds__(levels)
    count_tile_levels(ConstPixels gray, TileGrid grid, uint32_t* counts) {
    __shared__ unsigned bins[levels];
    const int level = core::thread_rank();
    bins[level] = 0;
    __syncthreads();
    const int left = blockIdx.x % grid.tiles * grid.tile.width,
              top = blockIdx.x / grid.tiles * grid.tile.height;
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < grid.tile.height; y += gridDim.y * blockDim.y) {
        const uint8_t* row = gray.row(border_index(top + y, gray.size.height, Border::reflect));
        const int inside = clamped(gray.size.width - left, 0, grid.tile.width);
#pragma unroll 8
        for (int x = threadIdx.x; x < inside; x += blockDim.x) count(bins, row[left + x]);
        for (int x = inside + threadIdx.x; x < grid.tile.width; x += blockDim.x)
            count(bins, row[border_index(left + x, gray.size.width, Border::reflect)]);
    }
    __syncthreads();
    if (bins[level] != 0) atomicAdd(counts + blockIdx.x * levels + level, bins[level]);
}

__global__ void make_tile_tables(const uint32_t* counts, TileGrid grid, uint8_t* tables) {
    __shared__ core::BlockScratch<uint32_t> excesses, sums;
    const int level = threadIdx.x, entry = blockIdx.x * levels + level;
    const uint32_t own = counts[entry];
    const uint32_t excess = core::block_all_reduce(own - min(own, grid.limit), core::Sum{}, excesses);
    const auto scanned = core::block_scan(grid.redistribute(level, own, excess), core::Sum{}, 0U, sums);
    tables[entry] = scale_to_levels(scanned.inclusive, static_cast<uint32_t>(grid.tile.area()));
}

}  // namespace

void CudaBackend::histogram(ConstPixels src, uint32_t* counts) {
    const int blocks =
        blocks_for(src.size.area() * src.channels, 16 * counting_threads, src.channels == 1 ? 1 : 2);
    if (src.channels == 1)
        count_levels<uint8_t, levels>
            <<<blocks, counting_threads, 0, stream()>>>(src, counters(), workspace().ticket, counts);
    else
        count_levels<Rgba, 3 * levels><<<blocks, counting_threads, 0, stream()>>>(src.as<Rgba>(), counters(),
                                                                                  workspace().ticket, counts);
    check_launch();
}

void CudaBackend::equalization_table(const uint32_t* counts, uint8_t* table) {
    make_equalization_table<<<1, levels, 0, stream()>>>(counts, table);
    check_launch();
}

void CudaBackend::otsu_table(const uint32_t* counts, bool invert, int* level, uint8_t* table) {
    make_otsu_table<<<1, levels, 0, stream()>>>(counts, invert, level, table);
    check_launch();
}

void CudaBackend::tile_tables(ConstPixels gray, TileGrid grid, uint8_t* tables) {
    const int tiles = grid.tiles * grid.tiles;
    const auto counts = array<uint32_t>(size_t{levels} * tiles);
    check(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream()));
    const dim3 block(32, levels / 32);
    const int shares = ceil_div(blocks_for(int64_t{tiles} * grid.tile.height, block.y, 8), tiles);
    count_tile_levels<<<dim3(tiles, shares), block, 0, stream()>>>(gray, grid, counts.data());
    make_tile_tables<<<tiles, levels, 0, stream()>>>(counts.data(), grid, tables);
    check_launch();
}

}  // namespace framelane::gpu
