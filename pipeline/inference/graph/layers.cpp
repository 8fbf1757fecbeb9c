#include "pipeline/inference/graph/layers.hpp"

#include <algorithm>
#include <utility>

namespace framelane::inference {
namespace {

using net::channel_group;

bool is_feature_map(const Value& value) {
    return value.channel_size && value.rank() == 4 && value.shape[0] == 1 && !value.elements.empty() &&
           std::ranges::count(value.elements, net::Operand::half, &Element::kind) == value.shape[1];
}

Value feature_map(Value value) {
    require(is_feature_map(value), "arithmetic or reshaping before it");
    return value;
}

std::vector<int> counting(int first, int count) {
    std::vector<int> places(count);
    std::iota(places.begin(), places.end(), first);
    return places;
}

/// The same filter over the picture's cells. Its inputs are its planes at each place of a cell in turn.
net::Filter over_cells(const net::Filter& filter) {
    const auto [side, stride, padding] = filter.window;
    require(stride % 2 == 0, "the picture as its input, at an odd stride");
    const int shift = padding % 2, planes = filter.inputs();
    const net::Window window{ceil_div(side + shift, 2), stride / 2, ceil_div(padding, 2)};
    net::Filter cells{window, filter.activation, {}, filter.biases};
    cells.weights.resize(size_t{4} * planes * window.side * window.side * filter.outputs());
    auto weight = filter.weights.begin();
    for (int output = 0; output < filter.outputs(); ++output)
        for (int y = shift; y < side + shift; ++y)
            for (int x = shift; x < side + shift; ++x, weight += planes) {
                const int tap = (output * window.side + y / 2) * window.side + x / 2;
                std::copy_n(weight, planes, cells.weights.begin() + (4 * tap + y % 2 * 2 + x % 2) * planes);
            }
    return cells;
}

Value as_cells(const Value& picture, Size cells) {
    Value value{{1, 4 * picture.shape[1], 1, 1}, {}, cells};
    for (int place = 0; place < 4; ++place)
        for (Element element : picture.elements) {
            element.index += net::cell_channel(0, place % 2, place / 2);
            value.elements.push_back(element);
        }
    return value;
}

}  // namespace

bool LayerPlanner::knows(std::string_view kind) {
    static const std::set<std::string_view> kinds{"Conv", "ConvTranspose", "BatchNormalization",
                                                  "Relu", "MaxPool",       "Resize"};
    return kinds.contains(kind);
}

bool LayerPlanner::plan(const Node& node) {
    if (folded_.contains(&node)) return true;
    if (node.kind == "Add") return sum(node);
    if (!knows(node.kind) || (node.kind == "Conv" && !scope_.input(node, 0).channel_size)) return false;
    if (node.kind == "MaxPool")
        pool(node);
    else if (node.kind == "Resize")
        enlarge(node);
    else if (node.kind.starts_with("Conv"))
        convolve(node);
    else
        throw Unsupported("no convolution just before it");
    return true;
}

LayerPlanner::Sources LayerPlanner::sources_of(const Value& value) const {
    std::map<std::pair<int, int>, int> groups;
    const auto group_of = [](const Element& element) {
        return std::pair<int, int>(element.source, element.index / channel_group * channel_group);
    };
    for (const Element& element : value.elements) {
        require(scope_.maps[element.source].size == value.channel_size, "the picture itself as its input");
        groups[group_of(element)] = 0;
    }
    Sources sources;
    for (auto& [group, place] : groups) {
        const auto [map, first] = group;
        std::vector<net::Slice>& slices = sources.slices;
        if (slices.empty() || slices.back().map != map ||
            slices.back().first + slices.back().channels != first)
            slices.push_back({map, first, 0});
        slices.back().channels += channel_group;
        place = std::exchange(sources.channels, sources.channels + channel_group);
    }
    require(sources.slices.size() <= net::most_slices, "too many inputs");
    for (const Element& element : value.elements)
        sources.places.push_back(groups.at(group_of(element)) +
                                 static_cast<int>(element.index % channel_group));
    return sources;
}

/// Returns its result's map.
int LayerPlanner::add(net::Layer layer, Size size, int channels) {
    constexpr size_t most_layers = 2000;
    constexpr int64_t most_halves = 1 << 29;
    require(layers_.size() < most_layers, "too many layers before it");
    require(size.area() <= most_halves / channels, "too large a result");
    layer.result = static_cast<int>(scope_.maps.size());
    scope_.maps.push_back({size, channels});
    return layers_.emplace_back(std::move(layer)).result;
}

void LayerPlanner::define(const Node& node, int map, std::span<const int> places) {
    Value value{{1, std::ssize(places), 1, 1}, {}, scope_.maps[map].size};
    for (const int place : places)
        value.elements.push_back(
            {static_cast<uint32_t>(place), static_cast<uint16_t>(map), net::Operand::half});
    scope_.define(node.outputs[0], std::move(value));
}

void LayerPlanner::define(const Convolution& convolution, int map, std::span<const int> places) {
    folded_.insert(convolution.nodes.begin(), convolution.nodes.end());
    define(*convolution.nodes.back(), map, places);
}

/// A wide one gains more from joining the depthwise filter that follows it.
bool LayerPlanner::may_merge(const Convolution& convolution) const {
    const auto found = readers_.find(convolution.nodes.back()->outputs[0]);
    const Node* only = found != readers_.end() && found->second.size() == 1 ? found->second[0] : nullptr;
    return convolution.kind == Convolution::Kind::dense &&
           (only == nullptr || only->number("group", 1) < 2 * channel_group);
}

void LayerPlanner::convolve(const Node& node) {
    const Value input = feature_map(scope_.input(node, 0));
    std::vector siblings{read_convolution(node, *input.channel_size, readers_, scope_)};
    if (siblings[0].kind == Convolution::Kind::depthwise) return add_depthwise(siblings[0], input);
    // Convolutions of one input become one layer, which reads it once.
    for (const Node* other : readers_.at(node.inputs[0])) {
        if (!may_merge(siblings[0]) || other == nullptr || other == &node || other->kind != "Conv" ||
            other->inputs[0] != node.inputs[0] || folded_.contains(other))
            continue;
        Convolution sibling = read_convolution(*other, *input.channel_size, readers_, scope_);
        const auto likeness = [](const Convolution& each) {
            return std::tie(each.size, each.filter.window, each.filter.activation);
        };
        if (may_merge(sibling) && likeness(sibling) == likeness(siblings[0]))
            siblings.push_back(std::move(sibling));
    }
    add_dense(siblings, input);
}

void LayerPlanner::add_dense(std::span<Convolution> siblings, Value input) {
    for (const Convolution& sibling : siblings) require(sibling.filter.inputs() == input.shape[1]);
    const Convolution& first = siblings.front();
    if (const Size cells = scope_.maps.front().size;
        input.elements[0].source == 0 && input.channel_size == Size{2 * cells.width, 2 * cells.height}) {
        for (Convolution& sibling : siblings) sibling.filter = over_cells(sibling.filter);
        input = as_cells(input, cells);
    }

    const Sources sources = sources_of(input);
    const size_t taps = size_t{1} * first.filter.window.side * first.filter.window.side;
    net::Filter merged{first.filter.window, first.filter.activation};
    const auto grow_to = [&](int outputs) {
        scope_.spend((outputs - merged.outputs()) * taps * sources.channels);
        merged.biases.resize(outputs);
        merged.weights.resize(outputs * taps * sources.channels);
    };
    std::vector<int> starts;
    for (const Convolution& sibling : siblings) {
        const net::Filter& filter = sibling.filter;
        // Whole groups stay whole, and a detector's few scores share one.
        const int start =
            round_up(merged.outputs(), filter.outputs() % channel_group == 0 ? channel_group : 1);
        grow_to(start + filter.outputs());
        std::ranges::copy(filter.biases, merged.biases.begin() + start);
        auto weight = filter.weights.begin();
        for (size_t row = start * taps; weight != filter.weights.end(); ++row)
            for (const int place : sources.places)
                merged.weights[row * sources.channels + place] += *weight++;
        starts.push_back(start);
    }
    grow_to(round_up(merged.outputs(), channel_group));

    const int side = first.enlargement, channels = merged.outputs() / (side * side);
    const int map = add({.sources = sources.slices,
                         .convolution = std::move(merged),
                         .convolved = {first.size.width / side, first.size.height / side},
                         .enlargement = side},
                        first.size, channels);
    for (size_t i = 0; i < siblings.size(); ++i)
        define(siblings[i], map, counting(starts[i], siblings[i].filter.outputs() / (side * side)));
}

void LayerPlanner::add_depthwise(const Convolution& convolution, const Value& input) {
    const net::Filter& filter = convolution.filter;
    require(filter.outputs() == input.shape[1]);
    const Sources sources = sources_of(input);
    const std::set<int> places(sources.places.begin(), sources.places.end());
    require(places.size() == sources.places.size(), "one channel twice");

    // The filters of a detector's few scores fit into one layer.
    auto spare = std::ranges::find_if(spare_places_, [&](const auto& entry) {
        const net::Layer& layer = layers_[entry.first];
        return layer.sources == sources.slices && layer.depthwise->window == filter.window &&
               layer.depthwise->activation == filter.activation &&
               std::ranges::includes(entry.second, places);
    });
    if (spare == spare_places_.end()) {
        const std::vector<int> all = counting(0, sources.channels);
        spare = spare_places_.try_emplace(layers_.size(), all.begin(), all.end()).first;
        add({.sources = sources.slices,
             .depthwise = net::Filter{filter.window, filter.activation, std::vector<float>(9 * all.size()),
                                      std::vector<float>(all.size())}},
            convolution.size, sources.channels);
    }
    net::Layer& layer = layers_[spare->first];
    for (int channel = 0; channel < filter.outputs(); ++channel) {
        const int place = sources.places[channel];
        std::copy_n(filter.weights.begin() + 9 * channel, 9, layer.depthwise->weights.begin() + 9 * place);
        layer.depthwise->biases[place] = filter.biases[channel];
        spare->second.erase(place);
    }
    define(convolution, layer.result, sources.places);
}

void LayerPlanner::pool(const Node& node) {
    const Value input = feature_map(scope_.input(node, 0));
    const Shape sides = to_integers(node.attribute("kernel_shape").numbers);
    require(sides.size() == 2 && sides[0] == sides[1] && node.outputs.size() == 1,
            "a window that is not a small square");
    const Sweep sweep = read_sweep(node, sides[0], *input.channel_size);
    const Sources sources = sources_of(input);
    net::Layer layer{.sources = sources.slices, .pool = sweep.window};

    // A large window is a small one over an earlier pool's result, which YOLOX has at hand.
    const auto is_centred = [&](const net::Window& window, Size size) {
        return window.stride == 1 && window.side == 2 * window.padding + 1 && size == input.channel_size;
    };
    for (const Node* other : readers_.at(node.inputs[0])) {
        if (!pools_.contains(other)) continue;
        const auto& [window, map] = pools_.at(other);
        const int reach = sweep.window.padding - window.padding;
        if (is_centred(sweep.window, sweep.size) && is_centred(window, scope_.maps[map].size) && reach > 0 &&
            reach < layer.pool.padding)
            layer = {.sources = {{map, 0, sources.channels}}, .pool = {2 * reach + 1, 1, reach}};
    }
    const int map = add(std::move(layer), sweep.size, sources.channels);
    pools_[&node] = {sweep.window, map};
    define(node, map, sources.places);
}

void LayerPlanner::enlarge(const Node& node) {
    const Value input = feature_map(scope_.input(node, 0));
    const Size size = *input.channel_size;
    const bool takes_sizes = node.has_input(3);
    std::vector<float> scales = scope_.input(node, takes_sizes              ? 3
                                                   : node.inputs.size() > 2 ? 2
                                                                            : 1)
                                    .numbers();
    require(scales.size() == 4, "unusual scales");
    for (size_t axis = 0; takes_sizes && axis < 4; ++axis)
        scales[axis] /= static_cast<float>(input.whole_shape()[axis]);
    const std::string_view mapping = node.text("coordinate_transformation_mode", "half_pixel");
    const std::string_view rounding = node.text("nearest_mode", "round_prefer_floor");
    const bool repeats_pixels = node.text("mode", "nearest") == "nearest" &&
                                ((mapping == "asymmetric" && rounding == "floor") ||
                                 (mapping == "half_pixel" && rounding.starts_with("round")));
    require(repeats_pixels && scales == std::vector<float>{1, 1, 2, 2},
            "a scaling that does not double each pixel");
    const Sources sources = sources_of(input);
    define(node,
           add({.sources = sources.slices, .enlargement = 2}, {2 * size.width, 2 * size.height},
               sources.channels),
           sources.places);
}

bool LayerPlanner::sum(const Node& node) {
    const Value &left = scope_.input(node, 0), &right = scope_.input(node, 1);
    if (!is_feature_map(left) || !is_feature_map(right) || left.whole_shape() != right.whole_shape())
        return false;
    const Sources one = sources_of(left), other = sources_of(right);
    require(one.slices.size() == 1 && other.slices.size() == 1 && one.places == other.places,
            "inputs whose channels are in different orders");
    define(node, add({.sources = one.slices, .addend = other.slices[0]}, *left.channel_size, one.channels),
           one.places);
    return true;
}

}  // namespace framelane::inference
