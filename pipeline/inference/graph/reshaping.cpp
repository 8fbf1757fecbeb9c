#include "pipeline/inference/graph/reshaping.hpp"

#include <algorithm>

namespace framelane::inference {
namespace {

/// Whole channels stay whole for as long as only the axes before theirs change.
Value open_along(Value value, int axis, const Scope& scope) {
    return axis >= value.rank() - 2 ? by_pixel(std::move(value), scope.maps) : value;
}

Value reshaped(Value value, Shape shape, const Scope& scope) {
    const size_t rank = shape.size();
    if (const auto& size = value.channel_size;
        size && rank > 2 && shape[rank - 2] == size->height && shape[rank - 1] == size->width)
        shape[rank - 2] = shape[rank - 1] = 1;
    else
        value = by_pixel(std::move(value), scope.maps);
    if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
        *free = 1;
        *free = std::ssize(value.elements) / std::max<int64_t>(count_of(shape), 1);
    }
    value.shape = std::move(shape);
    return value;
}

Value reshape(const Node& node, Scope& scope) {
    const Value& value = scope.input(node, 0);
    Shape shape = scope.integers(node, "shape", 1);
    for (size_t axis = 0; axis < std::min(shape.size(), value.shape.size()); ++axis)
        if (shape[axis] == 0 && node.number("allowzero", 0) == 0) shape[axis] = value.whole_shape()[axis];
    return reshaped(value, shape, scope);
}

Value unsqueeze(const Node& node, Scope& scope) {
    const Value& value = scope.input(node, 0);
    Shape shape = value.whole_shape(), axes = scope.integers(node, "axes", 1);
    require(axes.size() <= 8);
    for (int64_t& axis : axes) axis = axis_within(axis, static_cast<int>(shape.size() + axes.size()));
    std::ranges::sort(axes);
    for (const int64_t axis : axes) {
        require(axis <= std::ssize(shape));
        shape.insert(shape.begin() + axis, 1);
    }
    return reshaped(value, shape, scope);
}

Value squeeze(const Node& node, Scope& scope) {
    const Value& value = scope.input(node, 0);
    const Shape whole = value.whole_shape(), axes = scope.integers(node, "axes", 1);
    Shape shape;
    for (int axis = 0; axis < value.rank(); ++axis) {
        const bool is_named =
            std::ranges::count(axes, axis) + std::ranges::count(axes, axis - value.rank()) > 0;
        if (axes.empty() ? whole[axis] != 1 : !is_named) shape.push_back(whole[axis]);
    }
    return reshaped(value, shape, scope);
}

Value transpose(const Node& node, Scope& scope) {
    const Value& value = scope.input(node, 0);
    const Shape order = to_integers(node.attribute("perm").numbers);
    const int rank = value.rank();
    require(std::ssize(order) == rank);
    const bool keeps_channels = rank > 2 && order[rank - 2] == rank - 2 && order[rank - 1] == rank - 1;
    return transposed(keeps_channels ? value : by_pixel(value, scope.maps), order);
}

/// Every other row or column of the picture is a choice of channels from its cells. YOLOX begins with that.
bool halve_picture(Value& value, int axis, int64_t first, int64_t count, const Scope& scope) {
    if (!value.channel_size || value.rank() != 4 || axis < 2 || first > 1) return false;
    const bool is_across = axis == 3;
    const Size cells = scope.maps.front().size;
    int& length = is_across ? value.channel_size->width : value.channel_size->height;
    if (length != 2 * count || count != (is_across ? cells.width : cells.height) ||
        std::ranges::any_of(value.elements, &Element::source))
        return false;
    length /= 2;
    for (Element& element : value.elements)
        element.index += first * net::cell_channel(0, is_across ? 1 : 0, is_across ? 0 : 1);
    return true;
}

Value slice(const Node& node, Scope& scope) {
    Value value = scope.input(node, 0);
    const Shape starts = scope.integers(node, "starts", 1), ends = scope.integers(node, "ends", 2);
    const Shape axes = scope.integers(node, "axes", 3), steps = scope.integers(node, "steps", 4);
    require(starts.size() == ends.size() && starts.size() <= value.shape.size());
    for (size_t i = 0; i < starts.size(); ++i) {
        const int axis = axis_within(i < axes.size() ? axes[i] : static_cast<int64_t>(i), value.rank());
        const int64_t length = value.whole_shape()[axis], step = i < steps.size() ? steps[i] : 1;
        require(step > 0, "a step backwards");
        const auto place = [&](int64_t at) {
            return std::clamp<int64_t>(at < 0 ? at + length : at, 0, length);
        };
        const int64_t first = place(starts[i]),
                      count = ceil_div(std::max<int64_t>(place(ends[i]) - first, 0), step);
        if (count == length || (step == 2 && halve_picture(value, axis, first, count, scope))) continue;
        value = sliced(open_along(std::move(value), axis, scope), axis, first, count, step);
    }
    return value;
}

void split(const Node& node, Scope& scope) {
    const int axis = axis_within(to_integer(node.number("axis", 0)), scope.input(node, 0).rank());
    const Value value = open_along(scope.input(node, 0), axis, scope);
    const Shape lengths = scope.integers(node, "split", 1);
    const int64_t share = ceil_div(value.shape[axis], std::ssize(node.outputs));
    int64_t first = 0;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
        const int64_t count = i < lengths.size() ? lengths[i] : std::min(share, value.shape[axis] - first);
        scope.define(node.outputs[i], sliced(value, axis, first, count));
        first += count;
    }
}

Value concatenate(const Node& node, Scope& scope) {
    const int axis = axis_within(to_integer(node.number("axis", 0)), scope.input(node, 0).rank());
    std::vector<Value> parts(node.inputs.size());
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = open_along(scope.input(node, i), axis, scope);
    return joined(parts, axis);
}

Value gather(const Node& node, Scope& scope) {
    const Value value = scope.input_by_pixel(node, 0);
    const Value& indices = scope.input(node, 1);
    require(indices.elements.size() == 1, "several indices");
    const int axis = axis_within(to_integer(node.number("axis", 0)), value.rank());
    const int index = axis_within(to_integer(indices.numbers()[0]), static_cast<int>(value.shape[axis]));
    Value found = sliced(value, axis, index, 1);
    found.shape.insert(found.shape.erase(found.shape.begin() + axis), indices.shape.begin(),
                       indices.shape.end());
    return found;
}

Value expand(const Node& node, Scope& scope) {
    const Value value = scope.input_by_pixel(node, 0);
    return broadcast(value, broadcast_shape(value.shape, scope.integers(node, "shape", 1)));
}

Value shape_of(const Node& node, Scope& scope) {
    const Shape shape = scope.input(node, 0).whole_shape();
    Value lengths = Value::constant({{std::ssize(shape)}, {shape.begin(), shape.end()}, true});
    const auto place = [&](std::string_view name, float usual) {
        const int64_t at = to_integer(node.number(name, usual));
        return std::clamp<int64_t>(at < 0 ? at + std::ssize(shape) : at, 0, std::ssize(shape));
    };
    const int64_t first = place("start", 0);
    return sliced(lengths, 0, first, place("end", INFINITY) - first);
}

Value fill(const Node& node, Scope& scope) {
    const std::string_view given = node.attribute("value").tensor;
    Numbers filling = given.empty() ? Numbers{{1}, {0}} : read_numbers(given);
    require(filling.values.size() == 1);
    filling.shape.clear();
    return broadcast(Value::constant(filling), scope.integers(node, "shape", 0));
}

Value range(const Node& node, Scope& scope) {
    const auto number = [&](size_t index) {
        require(scope.input(node, index).elements.size() == 1);
        return scope.input(node, index).numbers()[0];
    };
    const float first = number(0), step = number(2);
    Numbers numbers{{std::max<int64_t>(to_integer(std::ceil((number(1) - first) / step)), 0)}};
    numbers.is_integer = scope.input(node, 0).is_integer;
    for (int64_t i = 0, count = count_of(numbers.shape); i < count; ++i)
        numbers.values.push_back(first + static_cast<float>(i) * step);
    return Value::constant(numbers);
}

Value cast(const Node& node, Scope& scope) {
    Value value = scope.input(node, 0);
    const int64_t type = to_integer(node.number("to", 0));
    const auto is = [&](ElementType other) { return type == static_cast<int64_t>(other); };
    value.is_integer = is(ElementType::int32) || is(ElementType::int64);
    require(is(ElementType::float32) || (value.is_integer && value.is_constant()), "a change of type");
    if (value.is_integer)
        for (Element& element : value.elements) element = Element::constant(std::trunc(element.number()));
    return value;
}

Value identity(const Node& node, Scope& scope) {
    return scope.input(node, 0);
}

template <Value (*Make)(const Node&, Scope&)>
void define(const Node& node, Scope& scope) {
    scope.define(node.outputs[0], Make(node, scope));
}

}  // namespace

Reshaping reshaping_for(std::string_view kind) {
    static const std::map<std::string_view, Reshaping> known{{"Cast", define<cast>},
                                                             {"Concat", define<concatenate>},
                                                             {"ConstantOfShape", define<fill>},
                                                             {"Expand", define<expand>},
                                                             {"Gather", define<gather>},
                                                             {"Identity", define<identity>},
                                                             {"Range", define<range>},
                                                             {"Reshape", define<reshape>},
                                                             {"Shape", define<shape_of>},
                                                             {"Slice", define<slice>},
                                                             {"Split", split},
                                                             {"Squeeze", define<squeeze>},
                                                             {"Transpose", define<transpose>},
                                                             {"Unsqueeze", define<unsqueeze>}};
    const auto found = known.find(kind);
    return found == known.end() ? nullptr : found->second;
}

}  // namespace framelane::inference
