// Histograms, and the tables made from them. Kernels that make a table have one thread per level.
#include "kernels/core/chunk.cuh"
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/packed.cuh"
#include "kernels/gpu/per_pixel.cuh"
#include "kernels/gpu/tile.cuh"

namespace framelane::gpu {
namespace {

constexpr int counting_threads = 1024;

__device__ void count(unsigned* bins, uint8_t level) {
    atomicAdd(bins + level, 1);
}

__device__ void count(unsigned* bins, Rgba pixel) {
    count(bins, pixel.r);
    count(bins + levels, pixel.g);
    count(bins + 2 * levels, pixel.b);
}

template <class Pixel, int Bins>
__global__ void __launch_bounds__(counting_threads)
    count_levels(ImageView<const Pixel> src, unsigned* totals, unsigned* ticket, uint32_t* result) {
    __shared__ unsigned bins[Bins];
    core::await_earlier_work();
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
    core::await_earlier_work();
    const int level = threadIdx.x;
    const auto scanned = core::block_scan(counts[level], core::Sum{}, 0U, sums);
    const int darkest = core::block_all_reduce(counts[level] != 0 ? level : levels - 1, core::Min{}, lowest);
    table[level] = equalized_level(level, scanned.inclusive, counts[darkest], scanned.total);
}

__global__ void make_otsu_table(const uint32_t* counts, bool invert, int* result, uint8_t* table) {
    __shared__ core::BlockScratch<Population> sums;
    __shared__ core::BlockScratch<core::Located<double>> candidates;
    core::await_earlier_work();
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
    core::await_earlier_work();
    const int level = core::thread_rank();
    bins[level] = 0;
    __syncthreads();
    const int left = blockIdx.x % grid.tiles * grid.tile.width,
              top = blockIdx.x / grid.tiles * grid.tile.height;
    // Whole chunks where the tile has them, and single pixels before and after.
    const int right = left + grid.tile.width, start = min(round_up(left, 16), right);
    const int chunks = gray.aligned_to(16) ? max(min(right, gray.size.width) - start, 0) / 16 : 0,
              end = start + 16 * chunks;
#pragma unroll 4
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < grid.tile.height; y += gridDim.y * blockDim.y) {
        const uint8_t* row = gray.row(border_index(top + y, gray.size.height, Border::reflect));
        for (int i = threadIdx.x; i < chunks; i += blockDim.x)
            for (const uint8_t pixel : core::load_chunk<16>(row + start + 16 * i).at) count(bins, pixel);
        for (int x = left + threadIdx.x; x < right - (end - start); x += blockDim.x)
            count(bins, row[border_index(x < start ? x : x + end - start, gray.size.width, Border::reflect)]);
    }
    __syncthreads();
    if (bins[level] != 0) atomicAdd(counts + blockIdx.x * levels + level, bins[level]);
}

__global__ void make_tile_tables(const uint32_t* counts, TileGrid grid, uint8_t* tables) {
    __shared__ core::BlockScratch<uint32_t> excesses, sums;
    core::await_earlier_work();
    const int level = threadIdx.x, entry = blockIdx.x * levels + level;
    const uint32_t own = counts[entry];
    const uint32_t excess = core::block_all_reduce(own - min(own, grid.limit), core::Sum{}, excesses);
    const auto scanned = core::block_scan(grid.redistribute(level, own, excess), core::Sum{}, 0U, sums);
    tables[entry] = scale_to_levels(scanned.inclusive, static_cast<uint32_t>(grid.tile.area()));
}

/// Makes four pixels of eight rows.
struct BlendTileTables {
    static constexpr int rows = 8;
    ConstPixels src;
    Pixels dst;
    const uint32_t* corners;
    TileGrid grid;

    __device__ void operator()(int word, int band) const {
        const int x = 4 * word, top = band * rows;
        const bool is_whole = src.aligned_to(4) && x + 4 <= src.size.width;
        unsigned pixels[rows];
        TileGap columns[4];
#pragma unroll
        for (int i = 0; i < rows; ++i) {
            const uint8_t* row = src.row(min(top + i, src.size.height - 1));
            pixels[i] = is_whole ? *reinterpret_cast<const unsigned*>(row + x)
                                 : bordered_word<1>(row, x, src.size.width, Border::replicate);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) columns[i] = TileGap::at(min(x + i, src.size.width - 1), grid.tile.width);
#pragma unroll
        for (int i = 0; i < rows; ++i) {
            const TileGap row = TileGap::at(min(top + i, src.size.height - 1), grid.tile.height);
            const auto blended = [&](int byte) {
                return blend_corners(corners[(row.index * (grid.tiles + 1) + columns[byte].index) * levels +
                                             byte_of(pixels[i], byte)],
                                     columns[byte].weight, row.weight);
            };
            pixels[i] = pack_saturated(blended(0), blended(1), blended(2), blended(3));
        }
#pragma unroll
        for (int i = 0; i < rows; ++i)
            if (top + i < dst.size.height) store_word(dst, x, top + i, pixels[i]);
    }
};

}  // namespace

void CudaBackend::apply_tile_tables(ConstPixels gray, TileGrid grid, const uint32_t* corners, Pixels dst) {
    launch_per_pixel(stream(),
                     {ceil_div(gray.size.width, 4), ceil_div(gray.size.height, BlendTileTables::rows)},
                     BlendTileTables{gray, dst, corners, grid});
}

void CudaBackend::histogram(ConstPixels src, uint32_t* counts) {
    const int blocks =
        blocks_for(src.size.area() * src.channels, 16 * counting_threads, src.channels == 1 ? 1 : 2);
    if (src.channels == 1)
        core::launch(count_levels<uint8_t, levels>, blocks, counting_threads, 0, stream(), src, counters(),
                     workspace().ticket, counts);
    else
        core::launch(count_levels<Rgba, 3 * levels>, blocks, counting_threads, 0, stream(), src.as<Rgba>(),
                     counters(), workspace().ticket, counts);
    check_launch();
}

void CudaBackend::equalization_table(const uint32_t* counts, uint8_t* table) {
    core::launch(make_equalization_table, 1, levels, 0, stream(), counts, table);
    check_launch();
}

void CudaBackend::otsu_table(const uint32_t* counts, bool invert, int* level, uint8_t* table) {
    core::launch(make_otsu_table, 1, levels, 0, stream(), counts, invert, level, table);
    check_launch();
}

void CudaBackend::tile_tables(ConstPixels gray, TileGrid grid, uint8_t* tables) {
    const int tiles = grid.tiles * grid.tiles;
    const auto counts = array<uint32_t>(size_t{levels} * tiles);
    check(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream()));
    const dim3 block(32, levels / 32);
    const int shares = ceil_div(blocks_for(int64_t{tiles} * grid.tile.height, block.y, 8), tiles);
    core::launch(count_tile_levels, dim3(tiles, shares), block, 0, stream(), gray, grid, counts.data());
    core::launch(make_tile_tables, tiles, levels, 0, stream(), counts.data(), grid, tables);
    check_launch();
}

}  // namespace framelane::gpu
