// One row of a window is contiguous among the blocks, so scoring is a matrix product too: 16 neighbouring
// positions in a row of blocks, times 16 rows of the template. Integer atomics then add each product to
// the window that it belongs to, so the order of addition never shows.
#include <algorithm>
#include <cmath>

#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/core/tensor_core.cuh"
#include "kernels/detect/gpu/hog_describe.hpp"

namespace framelane::gpu {
namespace {

/// A template is scored in parts that fit a warp's registers. The usual 64x128 window is one part.
constexpr int part_columns = 7, part_rows = 16;
constexpr int part_steps = ceil_div(part_columns * HalfBlock::halves, 16);
constexpr int loads_per_block = sizeof(HalfBlock) / sizeof(uint4);

constexpr int tile_columns = 16, tile_rows = 54, warps_per_tile = 8;

struct Tile {
    int first_block, blocks_per_row;
    int first_window, windows_per_row;
    int columns, rows;
};

struct DeviceTemplate {
    const uint4* weights;
    Size blocks;
    float to_fixed, to_score, bias;
};

struct Output {
    float threshold;
    float* scores;
    HogHit* hits;
    int capacity;
    int* count;
};

using Totals = int[tile_rows][tile_columns + 4];

/// The blocks of one row that a tile's windows read, with a load to spare for the last step.
constexpr int row_loads = (tile_columns + part_columns - 1) * loads_per_block + 1,
              lane_loads = ceil_div(row_loads, int{core::warp_size});
using StagedRow = uint4[lane_loads * core::warp_size];

__device__ void add_part(Totals& totals, StagedRow& staged, const HalfBlock* origin, const Tile& tile,
                         const uint4* part, int rows_in_part, float to_fixed) {
    const int lane = threadIdx.x % core::warp_size, group = lane / 4, quarter = lane % 4,
              rows = tile.rows + rows_in_part - 1;
    uint4 weights[part_steps];
#pragma unroll
    for (int i = 0; i < part_steps; ++i) weights[i] = part[i * core::warp_size + lane];

    // Each row is fetched while the one before it is multiplied.
    uint4 next[lane_loads] = {};
    const auto fetch = [&](int y) {
#pragma unroll
        for (int i = 0; i < lane_loads; ++i)
            if (const int load = i * core::warp_size + lane; y < rows && load < row_loads)
                next[i] = reinterpret_cast<const uint4*>(origin + y * tile.blocks_per_row)[load];
    };
    fetch(threadIdx.x / core::warp_size);
    for (int y = threadIdx.x / core::warp_size; y < rows; y += warps_per_tile) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < lane_loads; ++i) staged[i * core::warp_size + lane] = next[i];
        __syncwarp();
        fetch(y + warps_per_tile);

        float sums[2][4] = {};
#pragma unroll
        for (int step = 0; step < part_steps; ++step) {
            const uint4 features =
                core::load_left_operand(&staged[lane % 16 * loads_per_block + lane / 16 + 2 * step]);
            core::multiply_add(sums[0], features, weights[step].x, weights[step].y);
            core::multiply_add(sums[1], features, weights[step].z, weights[step].w);
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            const int top = y - (i / 4 * 8 + quarter * 2 + i % 2), column = group + i / 2 % 2 * 8;
            if (top >= 0 && top < tile.rows)
                atomicAdd(&totals[top][column], __float2int_rn(sums[i / 4][i % 4] * to_fixed));
        }
    }
}

__global__ void __launch_bounds__(warps_per_tile* core::warp_size, 2)
    score_tiles(const Tile* __restrict__ tiles, const HalfBlock* blocks, DeviceTemplate model, Output out,
                int* found, unsigned* ticket) {
    __shared__ Totals totals;
    __shared__ StagedRow staged[warps_per_tile];
    core::await_earlier_work();
    const Tile tile = tiles[blockIdx.x];
    for (int i = threadIdx.x; i < tile_rows * tile_columns; i += blockDim.x)
        totals[i / tile_columns][i % tile_columns] = 0;
    __syncthreads();
    const uint4* part = model.weights;
    for (int top = 0; top < model.blocks.height; top += part_rows)
        for (int left = 0; left < model.blocks.width;
             left += part_columns, part += part_steps * core::warp_size)
            add_part(totals, staged[threadIdx.x / core::warp_size],
                     blocks + tile.first_block + top * tile.blocks_per_row + left, tile, part,
                     min(model.blocks.height - top, part_rows), model.to_fixed);
    __syncthreads();

    for (int i = threadIdx.x; i < tile_rows * tile_columns; i += blockDim.x) {
        const int x = i % tile_columns, y = i / tile_columns,
                  window = tile.first_window + y * tile.windows_per_row + x;
        const float score = static_cast<float>(totals[y][x]) * model.to_score + model.bias;
        const bool exists = x < tile.columns && y < tile.rows, hit = exists && score >= out.threshold;
        if (exists) out.scores[window] = score;
        const int slot = core::warp_claim_slots(hit, found);
        if (hit && slot < out.capacity) out.hits[slot] = {window, score};
    }
    if (core::arrives_last(ticket) && threadIdx.x == 0) *out.count = atomicExch(found, 0);
}

/// The right operands of `multiply_add`, part by part, with zeros where a part overhangs the template.
std::vector<uint16_t> arrange_weights(const HogTemplate& model, float scale) {
    const Size blocks = hog::blocks_in(model.window);
    std::vector<uint16_t> arranged;
    for (int top = 0; top < blocks.height; top += part_rows)
        for (int left = 0; left < blocks.width; left += part_columns)
            for (int i = 0; i < part_steps * part_rows * 16; ++i) {
                const int lane = i / 8 % core::warp_size, row = top + i / 4 % 2 * 8 + lane / 4;
                const int depth = i / (16 * part_rows) * 16 + i / 2 % 2 * 8 + lane % 4 * 2 + i % 2;
                const int column = depth / HalfBlock::halves, bin = depth % HalfBlock::cell_halves;
                const int cell = depth % HalfBlock::halves / HalfBlock::cell_halves;
                const bool used = row < blocks.height && column < part_columns &&
                                  left + column < blocks.width && bin < hog::bins;
                const float weight = used ? model.weight(left + column, row, cell * hog::bins + bin) : 0;
                arranged.push_back(__half_raw(__float2half(weight * scale)).x);
            }
    return arranged;
}

std::vector<Tile> tile_windows(const HogPyramid& pyramid) {
    std::vector<Tile> tiles;
    for (const HogLevel& level : pyramid.levels) {
        const Size windows = level.windows;
        const int rows = ceil_div(windows.height, ceil_div(windows.height, tile_rows));
        for (int y = 0; y < windows.height; y += rows)
            for (int x = 0; x < windows.width; x += tile_columns)
                tiles.push_back({level.first_block + y * level.blocks.width + x, level.blocks.width,
                                 level.first_window + y * windows.width + x, windows.width,
                                 std::min(tile_columns, windows.width - x),
                                 std::min(rows, windows.height - y)});
    }
    std::ranges::stable_sort(tiles, std::greater{}, &Tile::rows);
    return tiles;
}

class CudaHogScanner final : public HogScanner {
public:
    CudaHogScanner(CudaBackend& backend, const HogPyramid& pyramid, const HogTemplate& model)
        : backend_(backend),
          describer_(backend, pyramid, model.gamma),
          tiles_(backend.upload<Tile>(tile_windows(pyramid))),
          // Tiles read on past the last block, and what they find there must be finite.
          blocks_(backend.array<HalfBlock>(pyramid.blocks + tile_columns + part_columns + 1)) {
        check(cudaMemsetAsync(blocks_.data(), 0, blocks_.size_bytes(), backend.stream()));

        // A block's descriptor is at most 1 long, which bounds every sum.
        float largest = 1e-20F, squares = 1e-20F;
        for (const float weight : model.weights) {
            largest = std::max(largest, std::abs(weight));
            squares += weight * weight;
        }
        const Size blocks = hog::blocks_in(model.window);
        const float fixed_one = (1 << 30) / std::sqrt(squares * static_cast<float>(blocks.area()));
        weights_ = backend.upload<uint16_t>(arrange_weights(model, 1 / largest));
        model_ = {reinterpret_cast<const uint4*>(weights_.data()), blocks, fixed_one * largest, 1 / fixed_one,
                  model.bias};
    }

    void scan(ConstPixels gray, const HogScan& out) override {
        describer_.describe(gray, blocks_.data());
        const Output output{out.threshold, out.scores.data(), out.hits.data(),
                            static_cast<int>(out.hits.size()), out.count.data()};
        core::launch(score_tiles, tiles_.size(), warps_per_tile * core::warp_size, 0, backend_.stream(),
                     tiles_.data(), blocks_.data(), model_, output,
                     reinterpret_cast<int*>(backend_.counters()), backend_.workspace().ticket);
        check_launch();
    }

private:
    CudaBackend& backend_;
    HogDescriber describer_;
    Array<Tile> tiles_;
    Array<HalfBlock> blocks_;
    Array<uint16_t> weights_;
    DeviceTemplate model_{};
};

}  // namespace

std::unique_ptr<HogScanner> CudaBackend::make_hog_scanner(const HogPyramid& pyramid,
                                                          const HogTemplate& model) {
    return std::make_unique<CudaHogScanner>(*this, pyramid, model);
}

}  // namespace framelane::gpu
