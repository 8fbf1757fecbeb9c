// A convolution, a depthwise filter and a projection in one kernel. The maps between them are the largest of
// a small network, and here they exist only as a tile of one chunk in shared memory.
#include "kernels/net/steps.cuh"

namespace framelane::net {
namespace {

constexpr int warp_rows = 4, tile_columns = 2 * warp_columns, tile_rows = 2 * warp_rows;

/// The convolution's results that a tile of the depthwise filter reads, numbered row by row.
template <int Stride>
struct Halo {
    static constexpr int columns = (tile_columns - 1) * Stride + 3, rows = (tile_rows - 1) * Stride + 3;
    /// A warp convolves eight slots in each of this many rows of its product at a time.
    static constexpr int product_rows = 6, warp_slots = product_rows * warp_columns;
    static constexpr int block_slots = block_warps * warp_slots, needed = columns * rows;
    static constexpr int slots = round_up(needed, block_slots);
    /// With a stride of 2 the odd columns follow the even ones, so that neighbouring lanes use different
    /// banks.
    static constexpr int first_odd = ceil_div(columns, Stride);

    __device__ static constexpr int slot_of(int x, int y) {
        return y * columns + x % Stride * first_odd + x / Stride;
    }

    __device__ static Position position_of(unsigned slot) {
        const int place = slot % columns;
        return {place < first_odd ? place * Stride : (place - first_odd) * Stride + 1,
                static_cast<int>(slot / columns)};
    }
};

/// Fills the tile with one chunk of the convolution's outputs.
template <int Stride, int Inputs, int Channels>
__device__ void convolve_halo(Thread& thread, const LayerView& layer, Position corner, int first,
                              half* tile) {
    using Tile = Halo<Stride>;
#pragma unroll 1
    for (int start = 0; start < Tile::slots; start += Tile::block_slots) {
        const int slot = start + thread.warp * Tile::warp_slots + thread.column;
        Position positions[Tile::product_rows];
        unsigned inside = 0;
#pragma unroll
        for (int row = 0; row < Tile::product_rows; ++row) {
            const Position within = Tile::position_of(slot + row * warp_columns);
            positions[row] = {corner.x + within.x, corner.y + within.y};
            inside |= positions[row].is_in(layer.convolved) ? 1U << row : 0;
        }
        Product<Tile::product_rows, Channels> product(thread, layer.convolution, first);
        product.template add_sources<Inputs, Inputs == narrow_chunk>(thread, layer, positions);
        product.finish(thread, [&](const auto& values, int channel) {
#pragma unroll
            for (int row = 0; row < Tile::product_rows; ++row)
                ((inside >> row & 1) != 0 ? values[row] : Quarter<Channels>{})
                    .store(tile + (slot + row * warp_columns) * Channels + channel - first);
        });
    }
}

/// Works out one chunk of the depthwise filter for a lane's column, which begins at `own` within the tile.
template <int Stride, int Inputs, int Channels>
__device__ void filter_chunk(Thread& thread, const LayerView& layer, Position origin, Position own, int first,
                             half* tile, Quarter<Channels> (&results)[warp_rows]) {
    convolve_halo<Stride, Inputs, Channels>(thread, layer, {origin.x * Stride - 1, origin.y * Stride - 1},
                                            first, tile);
    __syncthreads();
    const int channel = thread.quarter * Quarter<Channels>::halves;
    const half* corner = tile + (own.y * Stride * Halo<Stride>::columns + own.x) * Channels + channel;
    filter_column<Stride>(
        thread, results, layer.depthwise.weights + depthwise_values * first + channel,
        layer.depthwise.activation, [&](int dx, int dy) {
            return Quarter<Channels>::load(corner + Halo<Stride>::slot_of(dx, dy) * Channels);
        });
}

/// Where a block's tile lies in the depthwise filter's result, and where a lane's column lies in the tile.
struct Place {
    Position origin, own;

    __device__ Place(const Thread& thread, int across)
        : origin{static_cast<int>(blockIdx.x % across) * tile_columns,
                 static_cast<int>(blockIdx.x / across) * tile_rows},
          own{thread.warp % 2 * warp_columns + thread.column, thread.warp / 2 * warp_rows} {}

    __device__ Position top() const { return {origin.x + own.x, origin.y + own.y}; }
};

template <int Stride, int Inputs, int Channels, int Outputs>
__global__ void __launch_bounds__(block_threads, 3)
    projecting_kernel(const __grid_constant__ LayerView layer, BatchView batch, int across) {
    __shared__ alignas(16) half tile[Halo<Stride>::slots * Channels];
    Thread thread(batch);
    const Place place(thread, across);
    Product<warp_rows, Outputs> projection(thread, layer.projection, 0);
    core::await_earlier_layer();
#pragma unroll 1
    for (int first = 0; first < layer.convolution.outputs; first += Channels) {
        if (first > 0) __syncthreads();
        Quarter<Channels> filtered[warp_rows];
        filter_chunk<Stride, Inputs>(thread, layer, place.origin, place.own, first, tile, filtered);
        projection.add(thread, filtered);
    }
    projection.finish(thread,
                      [&](auto& values, int channel) { store(thread, layer, values, place.top(), channel); });
}

/// Without a projection the chunks have nothing in common, so each gets a block of its own.
template <int Stride, int Inputs, int Channels>
__global__ void __launch_bounds__(block_threads, Inputs == narrow_chunk && Channels == narrow_chunk ? 6 : 4)
    filtering_kernel(const __grid_constant__ LayerView layer, BatchView batch, int across) {
    __shared__ alignas(16) half tile[Halo<Stride>::slots * Channels];
    Thread thread(batch);
    const Place place(thread, across);
    const int first = blockIdx.y * Channels;
    const int channel = first + thread.quarter * Quarter<Channels>::halves;
    core::await_earlier_layer();
    Quarter<Channels> filtered[warp_rows];
    filter_chunk<Stride, Inputs>(thread, layer, place.origin, place.own, first, tile, filtered);
    if (layer.pool.side == 1) return store(thread, layer, filtered, place.top(), channel);
    // Of two neighbouring columns, the left one finishes the upper square and the right one the lower.
    const bool is_right = thread.column % 2 == 1;
    const auto upper = greater_of(filtered[0], filtered[1]).bits(),
               lower = greater_of(filtered[2], filtered[3]).bits();
    auto own = upper, other = lower;
    if (is_right) own = lower, other = upper;
    Quarter<Channels> most[]{greater_of(Quarter<Channels>::of(own),
                                        Quarter<Channels>::of(core::from_lane(other, thread.lane ^ 4)))};
    store(thread, layer, most, {place.top().x / 2, place.top().y / 2 + (is_right ? 1 : 0)}, channel);
}

}  // namespace

void launch_bottleneck(cudaStream_t stream, const LayerView& layer, const BatchView& batch) {
    const int across = ceil_div(layer.size.width * layer.pool.side, tile_columns);
    const int tiles = across * ceil_div(layer.size.height * layer.pool.side, tile_rows);
    const auto project = [&]<int Stride, int Inputs, int Channels, int Outputs>() {
        core::launch(projecting_kernel<Stride, Inputs, Channels, Outputs>, dim3(tiles, 1, batch.frames),
                     block_threads, 0, stream, layer, batch, across);
    };
    const auto filter = [&]<int Stride, int Inputs, int Channels>() {
        core::launch(filtering_kernel<Stride, Inputs, Channels>,
                     dim3(tiles, ceil_div(layer.convolution.outputs, Channels), batch.frames), block_threads,
                     0, stream, layer, batch, across);
    };
    static_assert(most_projected == wide_chunk);
    const OneOf<1, 2> stride{layer.depthwise.window.stride};
    const ChunkWidth inputs{layer.chunk}, channels{chunk_for(layer.convolution.outputs)};
    if (layer.projection.outputs > 0)
        with_constants(project, stride, inputs, channels, ChunkWidth{layer.projection.outputs});
    else
        with_constants(filter, stride, inputs, channels);
}

}  // namespace framelane::net
