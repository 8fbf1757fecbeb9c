#include "tests/reference/network.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace framelane::reference {
namespace {

struct Features {
    Size size;
    int channels;
    std::vector<float> values = std::vector<float>(size.area() * channels);

    bool has(int x, int y) const { return x >= 0 && y >= 0 && x < size.width && y < size.height; }
    const float* at(int x, int y) const { return &values[(y * size.width + x) * channels]; }
};

template <class Make>
Features features_of(Size size, int channels, Make make) {
    Features result{size, channels};
    auto value = result.values.begin();
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            for (int channel = 0; channel < channels; ++channel) *value++ = make(x, y, channel);
    return result;
}

/// Calls `use(pixel, tap)` for the inputs of the result at that position.
template <class Use>
void for_each_input(const Features& input, const net::Window& window, int x, int y, Use use) {
    for (int tap = 0; tap < window.side * window.side; ++tap) {
        const int from_x = x * window.stride - window.padding + tap % window.side;
        const int from_y = y * window.stride - window.padding + tap / window.side;
        if (input.has(from_x, from_y)) use(input.at(from_x, from_y), tap);
    }
}

Features filtered(const Features& input, const net::Filter& filter, Size size) {
    const int inputs = filter.inputs(), taps = filter.window.side * filter.window.side;
    return features_of(size, filter.outputs(), [&](int x, int y, int output) {
        float sum = filter.biases[output];
        for_each_input(input, filter.window, x, y, [&](const float* pixel, int tap) {
            const float* weights = &filter.weights[(output * taps + tap) * inputs];
            sum = std::inner_product(weights, weights + inputs, inputs == 1 ? pixel + output : pixel, sum);
        });
        if (filter.activation == net::Activation::silu) return sum / (1 + std::exp(-sum));
        return filter.activation == net::Activation::relu ? std::max(sum, 0.0F) : sum;
    });
}

Features read_slices(const std::vector<float>& halves, const net::Program& program,
                     std::span<const net::Slice> slices) {
    std::vector<std::pair<int, int>> places;
    for (const net::Slice& slice : slices)
        for (int i = 0; i < slice.channels; ++i)
            places.emplace_back(program.maps[slice.map].offset + slice.first + i,
                                program.maps[slice.map].channels);
    const Size size = program.maps[slices[0].map].size;
    return features_of(size, static_cast<int>(places.size()), [&](int x, int y, int channel) {
        return halves.at(places[channel].first + (y * size.width + x) * places[channel].second);
    });
}

void run_layer(std::vector<float>& halves, const net::Program& program, const net::Layer& layer) {
    const net::FeatureMap& result = program.maps[layer.result];
    // A kernel writes while it reads, so this shows a result that overlaps its inputs.
    std::fill_n(halves.begin() + result.offset, result.size.area() * result.channels, NAN);
    Features now = read_slices(halves, program, layer.sources);
    if (layer.convolution) now = filtered(now, *layer.convolution, layer.convolved);
    if (const auto& filter = layer.depthwise)
        now = filtered(now, *filter,
                       {ceil_div(now.size.width, filter->window.stride),
                        ceil_div(now.size.height, filter->window.stride)});
    if (layer.projection) now = filtered(now, *layer.projection, now.size);

    const int side = layer.enlargement;
    now = features_of(result.size, result.channels, [&](int x, int y, int channel) {
        if (layer.convolution) channel += (y % side * side + x % side) * result.channels;
        float most = -INFINITY;
        for_each_input(now, layer.pool, x / side, y / side,
                       [&](const float* pixel, int /*tap*/) { most = std::max(pixel[channel], most); });
        return most;
    });
    if (layer.addend)
        std::ranges::transform(now.values, read_slices(halves, program, {&*layer.addend, 1}).values,
                               now.values.begin(), std::plus{});
    std::ranges::copy(now.values, halves.begin() + result.offset);
}

}  // namespace

void Workspace::put_picture(const net::Program& program, std::span<const float> planes) {
    const net::FeatureMap& cells = program.maps.front();
    std::fill_n(halves.begin() + cells.offset, cells.size.area() * cells.channels, 0);
    auto value = planes.begin();
    for (int plane = 0; plane < 3; ++plane)
        for (int y = 0; y < 2 * cells.size.height; ++y)
            for (int x = 0; x < 2 * cells.size.width; ++x)
                halves.at(cells.offset + (y / 2 * cells.size.width + x / 2) * cells.channels +
                          net::cell_channel(plane, x % 2, y % 2)) = *value++;
}

void Workspace::run(const net::Program& program) {
    for (const net::Layer& layer : program.layers) run_layer(halves, program, layer);
    for (const net::Pass& pass : program.passes) {
        // A pass has no order, so none of its instructions may see another's result.
        const std::vector<float> before = floats;
        auto result = floats.begin() + pass.offset;
        for (const net::Instruction& instruction : pass.instructions) {
            const auto operand = [&](int which) {
                const uint32_t bits = instruction.operands[which];
                switch (instruction.kinds[which]) {
                    case net::Operand::half: return halves.at(bits);
                    case net::Operand::sigmoid: return 1 / (1 + std::exp(-halves.at(bits)));
                    case net::Operand::single: return before.at(bits);
                    default: return std::bit_cast<float>(bits);
                }
            };
            *result++ = net::apply(instruction.operation, operand(0), operand(1));
        }
    }
}

}  // namespace framelane::reference
