#include "kernels/net/weights.hpp"

namespace framelane::net {

Chunks chunks_of(const std::vector<int>& slices, int width) {
    Chunks chunks;
    int start = 0;
    for (const int channels : slices) {
        for (int first = 0; first < channels; first += width)
            chunks.push_back({start + first, lesser(channels - first, width), width});
        start += channels;
    }
    return chunks;
}

std::vector<half> dense_weights(const Filter& filter, const Chunks& inputs, const Chunks& outputs) {
    const int taps = filter.window.side * filter.window.side;
    const size_t depth = filter.inputs();
    std::vector<half> ordered;
    ordered.reserve(filter.weights.size());
    const auto add_block = [&](const Chunk& out, int tap, const Chunk& in) {
        for (int column = 0; column < out.width; ++column) {
            // This leaves each lane with neighbouring outputs, which it stores in one access.
            const int output = column % 8 / 2 * (out.width / 4) + column / 8 * 2 + column % 2;
            const size_t row = (size_t{1} * (out.first + output) * taps + tap) * depth + in.first;
            for (int input = 0; input < in.width; ++input)
                ordered.push_back(
                    __float2half(output < out.count && input < in.count ? filter.weights[row + input] : 0));
        }
    };
    for (const Chunk& out : outputs)
        for (int tap = 0; tap < taps; ++tap)
            for (const Chunk& in : inputs) add_block(out, tap, in);
    return ordered;
}

std::vector<half> depthwise_weights(const Filter& filter, const Chunks& chunks) {
    constexpr int taps = depthwise_values - 1;
    std::vector<half> ordered;
    for (const Chunk& chunk : chunks) {
        const size_t start = ordered.size();
        ordered.resize(start + depthwise_values * chunk.width, __float2half(0));
        for (int i = 0; i < chunk.count; ++i) {
            const int channel = chunk.first + i;
            for (int tap = 0; tap < taps; ++tap)
                ordered[start + tap * chunk.width + i] = __float2half(filter.weights[channel * taps + tap]);
            ordered[start + taps * chunk.width + i] = __float2half(filter.biases[channel]);
        }
    }
    return ordered;
}

}  // namespace framelane::net
