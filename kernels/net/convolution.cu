// A convolution straight from the sources, or a projection of a depthwise filter that is worked out on the
// way in. Warps do not wait for each other, and each takes eight columns of a few rows.
#include "kernels/net/steps.cuh"

namespace framelane::net {
namespace {

template <int Stride, int Inputs, int Rows, int Outputs>
__device__ void add_filtered(Thread& thread, const LayerView& layer, Position top,
                             Product<Rows, Outputs>& product) {
    const half* taps = layer.depthwise.weights + thread.quarter * Quarter<Inputs>::halves;
    const Position corner{top.x * Stride - 1, top.y * Stride - 1};
    const SliceView* slice = layer.sources;
#pragma unroll 1
    for (int left = layer.projection.depth, first = 0; left > 0; left -= Inputs, first += Inputs) {
        if (first >= slice->channels) ++slice, first = 0;
        const int channel = thread.input_channel<Inputs>(*slice, first);
        Quarter<Inputs> pixels[Rows];
        filter_column<Stride>(thread, pixels, taps, layer.depthwise.activation, [&](int dx, int dy) {
            return Quarter<Inputs>::load(thread.source_at(layer, *slice, {corner.x + dx, corner.y + dy}) +
                                         channel);
        });
        product.add(thread, pixels);
        taps += depthwise_values * Inputs;
    }
}

/// On each multiprocessor. It leaves a thread the registers that it needs.
constexpr int least_blocks(bool is_filtered, int sums) {
    if (is_filtered) return 2;
    return sums > 128 ? 3 : 4;
}

/// `Stride` is that of the depthwise filter, or 0 without one.
template <int Stride, int Inputs, int Rows, int Outputs>
__global__ void __launch_bounds__(block_threads, least_blocks(Stride > 0, Rows* Outputs))
    convolution_kernel(const __grid_constant__ LayerView layer, BatchView batch, Size size) {
    Thread thread(batch);
    const int across = ceil_div(size.width, warp_columns), patch = blockIdx.x * block_warps + thread.warp;
    const Position top{patch % across * warp_columns + thread.column, patch / across * Rows};
    Product<Rows, Outputs> product(thread, Stride > 0 ? layer.projection : layer.convolution,
                                   blockIdx.y * Outputs);
    core::await_earlier_layer();
    if (top.y >= size.height) return;

    if constexpr (Stride > 0) {
        add_filtered<Stride, Inputs>(thread, layer, top, product);
    } else {
        Position positions[Rows];
#pragma unroll
        for (int row = 0; row < Rows; ++row) positions[row] = {top.x, top.y + row};
        product.template add_sources<Inputs, true>(thread, layer, positions);
    }

    product.finish(thread, [&](auto& values, int channel) {
        const int side = Stride > 0 ? 1 : layer.enlargement;
        Position within{0, 0};
        if (side > 1) {
            const int share = channel / layer.result.channels;
            if (share >= side * side) return;
            within = {share % side, share / side};
            channel -= share * layer.result.channels;
        }
        store(thread, layer, values, {top.x * side + within.x, top.y * side + within.y}, channel, side);
    });
}

/// A warp's share of the result. Larger ones load less, and smaller ones keep more of a GPU busy. The order
/// of each pixel's sums is the same in all.
struct Share {
    int rows, outputs;

    int patches(Size size) const { return ceil_div(size.width, warp_columns) * ceil_div(size.height, rows); }
};

Share share_for(Size size, int outputs, int frames) {
    constexpr int enough_warps = 256;
    const int narrowest = chunk_for(outputs);
    const int widest = round_up(outputs, narrowest) % 64 == 0 ? 64 : narrowest;
    for (const Share share : {Share{4, widest}, Share{2, widest}})
        if (int64_t{share.patches(size)} * ceil_div(outputs, share.outputs) * frames >= enough_warps)
            return share;
    return {2, narrowest};
}

}  // namespace

void launch_convolution(cudaStream_t stream, const LayerView& layer, const BatchView& batch) {
    const bool is_filtered = layer.depthwise.outputs > 0;
    const Size size = is_filtered ? layer.size : layer.convolved;
    const int outputs = (is_filtered ? layer.projection : layer.convolution).outputs;
    const Share share = share_for(size, outputs, batch.frames);
    const dim3 grid(ceil_div(share.patches(size), block_warps), ceil_div(outputs, share.outputs),
                    batch.frames);
    const auto launch = [&]<int Stride, int Inputs, int Rows, int Outputs>() {
        core::launch(convolution_kernel<Stride, Inputs, Rows, Outputs>, grid, block_threads, 0, stream, layer,
                     batch, size);
    };
    with_constants(launch, OneOf<0, 1, 2>{is_filtered ? layer.depthwise.window.stride : 0},
                   ChunkWidth{layer.chunk}, OneOf<2, 4>{share.rows}, OneOf<16, 32, 64>{share.outputs});
}

}  // namespace framelane::net
