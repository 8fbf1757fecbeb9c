// Layers in which channels do not mix. A thread takes one group of channels of one pixel.
#include "kernels/net/steps.cuh"

namespace framelane::net {
namespace {

using Group = Quarter<4 * channel_group>;

/// `Side` is that of the pool if it is known, which lets all its loads be under way at once.
template <int Side>
__device__ Group pooled(const Thread& thread, const LayerView& layer, const SliceView& slice,
                        Position position, int channel) {
    const int side = Side > 0 ? Side : layer.pool.side;
    const Size size = layer.source_size;
    // The nearest pixel is in the window too, so it can stand in for one beyond the edge.
    const auto read = [&](int dx, int dy) {
        const int x = position.x * layer.pool.stride - layer.pool.padding + dx;
        const int y = position.y * layer.pool.stride - layer.pool.padding + dy;
        return Group::load(
            thread.at(slice, size, {clamped(x, 0, size.width - 1), clamped(y, 0, size.height - 1)}, channel));
    };
    Group most = read(0, 0);
#pragma unroll
    for (int dy = 0; dy < side; ++dy)
#pragma unroll
        for (int dx = 0; dx < side; ++dx) most = greater_of(most, read(dx, dy));
    return most;
}

__global__ void __launch_bounds__(block_threads)
    channelwise_kernel(const __grid_constant__ LayerView layer, BatchView batch) {
    Thread thread(batch);
    const unsigned groups = layer.result.channels / channel_group,
                   index = blockIdx.x * block_threads + threadIdx.x;
    const int pixel = index / groups, channel = index % groups * channel_group;
    const Position position{pixel % layer.size.width, pixel / layer.size.width};
    const SliceView* slice = layer.sources;
    int within = channel;
    for (; within >= slice->channels; ++slice) within -= slice->channels;
    core::await_earlier_layer();
    if (position.y >= layer.size.height) return;

    Group values[1];
    if (const FilterView& filter = layer.depthwise; filter.outputs > 0) {
        const half* taps =
            filter.weights + channel / wide_chunk * depthwise_values * wide_chunk + channel % wide_chunk;
        filter_column<1>(thread, values, taps, filter.activation, [&](int dx, int dy) {
            const Position from{position.x * filter.window.stride + dx - 1,
                                position.y * filter.window.stride + dy - 1};
            return Group::load(thread.source_at(layer, *slice, from) + within);
        });
    } else if (layer.pool.side == 5) {
        values[0] = pooled<5>(thread, layer, *slice, position, within);
    } else {
        const Position from{position.x / layer.enlargement, position.y / layer.enlargement};
        values[0] = pooled<0>(thread, layer, *slice, from, within);
    }
    store(thread, layer, values, position, channel);
}

}  // namespace

void launch_channelwise(cudaStream_t stream, const LayerView& layer, const BatchView& batch) {
    const auto threads = static_cast<int>(layer.size.area() * layer.result.channels / channel_group);
    core::launch(channelwise_kernel, dim3(ceil_div(threads, block_threads), 1, batch.frames), block_threads,
                 0, stream, layer, batch);
}

}  // namespace framelane::net
