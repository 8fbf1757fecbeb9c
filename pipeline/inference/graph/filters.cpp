#include "pipeline/inference/graph/filters.hpp"

#include <algorithm>

namespace framelane::inference {
namespace {

constexpr int longest_window = 15, most_channels = 8192;

/// Its one value for both axes.
int square_setting(const Node& node, std::string_view name) {
    const Shape values = to_integers(node.attribute(name).numbers);
    if (values.empty()) return 1;
    require(values.size() == 2 && values[0] == values[1] && values[0] >= 1 && values[0] <= longest_window,
            "a window that is not a small square");
    return static_cast<int>(values[0]);
}

/// The readers of a node's output, if they are of exactly these kinds.
std::span<const Node* const> followers(const Node& node, const Readers& readers,
                                       std::initializer_list<std::string_view> kinds) {
    const auto found = readers.find(node.outputs[0]);
    const auto is_of = [](const Node* reader, std::string_view kind) {
        return reader && reader->kind == kind;
    };
    if (found == readers.end() || !std::ranges::equal(found->second, kinds, is_of)) return {};
    return found->second;
}

void fold_norm(const Node& norm, net::Filter& filter, Scope& scope) {
    const auto statistic = [&](size_t index) {
        std::vector<float> values = scope.weights(norm, index).values;
        require(std::ssize(values) == filter.outputs());
        return values;
    };
    const std::vector gains = statistic(1), shifts = statistic(2), means = statistic(3),
                      variances = statistic(4);
    const size_t depth = filter.weights.size() / filter.outputs();
    for (int output = 0; output < filter.outputs(); ++output) {
        const float gain = gains[output] / std::sqrt(variances[output] + norm.number("epsilon", 1e-5F));
        for (float& weight : std::span(filter.weights).subspan(output * depth, depth)) weight *= gain;
        filter.biases[output] = (filter.biases[output] - means[output]) * gain + shifts[output];
    }
}

void fold_followers(Convolution& convolution, const Readers& readers, Scope& scope) {
    std::vector<const Node*>& nodes = convolution.nodes;
    for (const Node* norm : followers(*nodes.back(), readers, {"BatchNormalization"})) {
        fold_norm(*norm, convolution.filter, scope);
        nodes.push_back(norm);
    }
    if (const auto relu = followers(*nodes.back(), readers, {"Relu"}); !relu.empty()) {
        convolution.filter.activation = net::Activation::relu;
        nodes.push_back(relu[0]);
    } else if (const auto silu = followers(*nodes.back(), readers, {"Sigmoid", "Mul"});
               !silu.empty() && std::ranges::equal(followers(*silu[0], readers, {"Mul"}), silu.last(1))) {
        convolution.filter.activation = net::Activation::silu;
        nodes.insert(nodes.end(), silu.begin(), silu.end());
    }
}

/// A transposed convolution whose windows do not overlap is one of 1x1, with an output for each place in
/// them.
void unfold_window(net::Filter& filter) {
    const int taps = filter.window.side * filter.window.side;
    const size_t inputs = filter.inputs();
    net::Filter unfolded{.activation = filter.activation};
    for (int tap = 0; tap < taps; ++tap)
        for (int output = 0; output < filter.outputs(); ++output) {
            const auto row = std::span(filter.weights).subspan((output * taps + tap) * inputs, inputs);
            unfolded.weights.insert(unfolded.weights.end(), row.begin(), row.end());
            unfolded.biases.push_back(filter.biases[output]);
        }
    filter = std::move(unfolded);
}

}  // namespace

Sweep read_sweep(const Node& node, int64_t side, Size input) {
    require(side >= 1 && side <= longest_window, "a window that is not a small square");
    require(square_setting(node, "dilations") == 1, "a dilation");
    require(node.text("auto_pad", "NOTSET") == "NOTSET", "automatic padding");
    Shape pads = to_integers(node.attribute("pads").numbers);
    pads.resize(4);
    require(
        pads[0] == pads[1] && std::ranges::all_of(pads, [&](int64_t pad) { return pad >= 0 && pad < side; }),
        "unusual padding");
    const net::Window window{static_cast<int>(side), square_setting(node, "strides"),
                             static_cast<int>(pads[0])};
    const auto steps = [&](int length, int64_t pad_after) {
        const int room = length + window.padding + static_cast<int>(pad_after) - window.side;
        require(room >= 0);
        if (node.number("ceil_mode", 0) == 0) return room / window.stride + 1;
        return std::min(ceil_div(room, window.stride) + 1, ceil_div(length + window.padding, window.stride));
    };
    return {window, {steps(input.width, pads[3]), steps(input.height, pads[2])}};
}

Convolution read_convolution(const Node& node, Size input, const Readers& readers, Scope& scope) {
    const Numbers weights = scope.weights(node, 1);
    require(weights.shape.size() == 4 && weights.shape[2] == weights.shape[3] && count_of(weights.shape) > 0,
            "a window that is not a small square");
    const bool is_transposed = node.kind == "ConvTranspose";
    const int64_t outputs = weights.shape[is_transposed ? 1 : 0],
                  inputs = weights.shape[is_transposed ? 0 : 1];
    const int64_t side = weights.shape[2], taps = side * side, groups = to_integer(node.number("group", 1));
    require(std::max(outputs, inputs) <= most_channels, "too many channels");
    const auto [window, size] =
        read_sweep(node, side, is_transposed ? Size{longest_window, longest_window} : input);

    Convolution convolution{Convolution::Kind::dense, {window}, 1, size, {&node}};
    net::Filter& filter = convolution.filter;
    filter.biases = node.has_input(2) ? scope.weights(node, 2).values : std::vector<float>(outputs);
    require(filter.outputs() == outputs);
    filter.weights.resize(weights.values.size());
    for (int64_t output = 0; output < outputs; ++output)
        for (int64_t from = 0; from < inputs; ++from)
            for (int64_t tap = 0; tap < taps; ++tap)
                filter.weights[(output * taps + tap) * inputs + from] =
                    weights.values[(is_transposed ? from * outputs + output : output * inputs + from) * taps +
                                   tap];
    fold_followers(convolution, readers, scope);
    constexpr float largest_half = 65504;
    for (const auto* values : {&filter.weights, &filter.biases})
        require(std::ranges::all_of(*values, [](float value) { return std::abs(value) <= largest_half; }),
                "weights that are too large for half precision");

    if (is_transposed) {
        const auto is_zero = [&](std::string_view name) {
            return std::ranges::all_of(node.attribute(name).numbers, std::logical_not{});
        };
        require(groups == 1 && window.stride == side && is_zero("pads") && is_zero("output_padding") &&
                    is_zero("output_shape") && outputs % net::channel_group == 0,
                "windows that overlap, or an unusual number of channels");
        convolution.kind = Convolution::Kind::transposed;
        convolution.enlargement = window.side;
        convolution.size = {input.width * window.side, input.height * window.side};
        unfold_window(filter);
    } else if (groups > 1 || inputs * outputs == 1) {
        const bool is_usual =
            window.side == 3 && window.padding == 1 && window.stride <= 2 &&
            size == Size{ceil_div(input.width, window.stride), ceil_div(input.height, window.stride)};
        if (groups == outputs && inputs == 1 && is_usual)
            convolution.kind = Convolution::Kind::depthwise;
        else
            require(groups == 1, "groups, other than a depthwise filter of 3x3");
    }
    return convolution;
}

}  // namespace framelane::inference
