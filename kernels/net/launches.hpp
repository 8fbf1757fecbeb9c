// What the kernels of a network are given.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include "kernels/net/loaded_program.hpp"

namespace framelane::net {

/// The kernels take channels in chunks of 32, or of 16 where there are no more.
constexpr int wide_chunk = 32, narrow_chunk = 16;
HOST_DEVICE constexpr int chunk_for(int channels) {
    return channels > narrow_chunk ? wide_chunk : narrow_chunk;
}

/// Each channel of a depthwise filter has nine taps and a bias.
constexpr int depthwise_values = 10;

/// A slice within a workspace. All are counted in halves.
struct SliceView {
    int offset, pitch, channels;
};

struct FilterView {
    const half* weights;  ///< As weights.hpp orders them.
    const float* biases;
    Window window;
    Activation activation;
    int outputs;
    int depth;  ///< The weights of one output, with their padding.
};

/// A `Layer`. The filters and the addend that it lacks are zero.
struct LayerView {
    SliceView sources[most_slices];
    int source_count;
    int chunk;          ///< The width in which the sources are read.
    const half* zeros;  ///< As many as any source has channels.
    Size source_size, convolved, size;
    FilterView convolution, depthwise, projection;
    Window pool;
    int enlargement;
    SliceView addend, result;
};

struct BatchView {
    std::byte* workspaces;
    size_t workspace_bytes;
    int frames;
    int* overflows;
};

// Each enqueues one kind of layer.

/// A convolution, or a depthwise filter with its projection.
void launch_convolution(cudaStream_t stream, const LayerView& layer, const BatchView& batch);
/// A convolution with a depthwise filter after it.
void launch_bottleneck(cudaStream_t stream, const LayerView& layer, const BatchView& batch);
/// A layer in which channels do not mix.
void launch_channelwise(cudaStream_t stream, const LayerView& layer, const BatchView& batch);

void launch_cells(cudaStream_t stream, const Letterbox& picture, Size cells, half* map);
void launch_pass(cudaStream_t stream, std::span<const Instruction> instructions, int offset,
                 const BatchView& batch);

}  // namespace framelane::net
