// Putting weights into the order in which a warp loads them, chunk after chunk.
#pragma once

#include "kernels/net/launches.hpp"

namespace framelane::net {

/// Neighbouring channels. Those from `count` to `width` are padding.
struct Chunk {
    int first, count, width;
};
using Chunks = std::vector<Chunk>;

/// The chunks of slices with these numbers of channels. None reaches from one slice into the next.
Chunks chunks_of(const std::vector<int>& slices, int width);

/// For `core::multiply_pixels`: by chunk of outputs, then by place in the window, then by chunk of inputs.
std::vector<half> dense_weights(const Filter& filter, const Chunks& inputs, const Chunks& outputs);
/// For each chunk, its nine taps and then its biases.
std::vector<half> depthwise_weights(const Filter& filter, const Chunks& chunks);

}  // namespace framelane::net
