#include "pipeline/inference/graph/arithmetic.hpp"

#include <algorithm>
#include <array>

namespace framelane::inference {
namespace {

using net::Operand;
using net::Operation;

const std::map<std::string_view, Operation> operations{
    {"Add", Operation::add},        {"Sub", Operation::subtract}, {"Mul", Operation::multiply},
    {"Div", Operation::divide},     {"Pow", Operation::power},    {"Exp", Operation::exp},
    {"Sigmoid", Operation::sigmoid}};

}  // namespace

bool Arithmetic::knows(std::string_view kind) {
    return kind == "Softmax" || operations.contains(kind);
}

Value Arithmetic::plan(const Node& node) {
    if (node.kind == "Softmax") return softmax(node);
    const Operation operation = operations.at(node.kind);
    Value left = scope_.input(node, 0);
    // Most networks need no other arithmetic, and this way it takes no pass of its own.
    if (operation == Operation::sigmoid &&
        std::ranges::count(left.elements, Operand::half, &Element::kind) == std::ssize(left.elements)) {
        for (Element& element : left.elements) element.kind = Operand::sigmoid;
        return left;
    }
    left = by_pixel(std::move(left), scope_.maps);
    if (operation == Operation::sigmoid || operation == Operation::exp)
        return apply(operation, std::move(left));
    return apply(operation, std::move(left), scope_.input_by_pixel(node, 1));
}

Value Arithmetic::apply(Operation operation, Value left, std::optional<Value> right) {
    if (right) {
        const Shape shape = broadcast_shape(left.shape, right->shape);
        left = broadcast(std::move(left), shape);
        right = broadcast(std::move(*right), shape);
    }
    Value result{left.shape, std::vector<Element>(left.elements.size()), std::nullopt, left.is_integer};
    if (left.is_constant() && (!right || right->is_constant())) {
        for (size_t i = 0; i < result.elements.size(); ++i) {
            const float number =
                net::apply(operation, left.elements[i].number(), right ? right->elements[i].number() : 0);
            result.elements[i] = Element::constant(result.is_integer ? std::trunc(number) : number);
        }
        return result;
    }

    scope_.spend(8 * result.elements.size());  // These stay in memory.
    require(steps_.size() < UINT16_MAX, "too much arithmetic");
    for (uint32_t i = 0; i < result.elements.size(); ++i)
        result.elements[i] = {i, static_cast<uint16_t>(steps_.size()), Operand::single};
    Step step{operation, std::move(left.elements),
              right ? std::move(right->elements) : std::vector<Element>{}};
    for (const auto* operands : {&step.left, &step.right})
        for (const Element& element : *operands)
            if (element.kind == Operand::single)
                step.depth = std::max(step.depth, steps_[element.source].depth + 1);
    depths_ = std::max(depths_, step.depth + 1);
    steps_.push_back(std::move(step));
    return result;
}

/// By halves, so that few passes do it.
Value Arithmetic::reduce(Operation operation, Value value, int axis) {
    while (value.shape[axis] > 1) {
        const int64_t half = value.shape[axis] / 2;
        const std::array parts{
            apply(operation, sliced(value, axis, 0, half), sliced(value, axis, half, half)),
            sliced(value, axis, 2 * half, value.shape[axis] % 2)};
        value = joined(parts, axis);
    }
    return value;
}

Value Arithmetic::softmax(const Node& node) {
    const Value logits = scope_.input_by_pixel(node, 0);
    // Before that, it flattened all axes from the given one on.
    const bool takes_one_axis = scope_.graph.opset >= 13;
    const int axis = axis_within(to_integer(node.number("axis", takes_one_axis ? -1 : 1)), logits.rank());
    require(takes_one_axis || axis == logits.rank() - 1, "several axes");
    const Value powers =
        apply(Operation::exp, apply(Operation::subtract, logits, reduce(Operation::maximum, logits, axis)));
    return apply(Operation::divide, powers, reduce(Operation::add, powers, axis));
}

Value Arithmetic::weighted_sum(const Node& convolution) {
    const Value& terms = scope_.input(convolution, 0);
    const Value& weights = scope_.input(convolution, 1);
    const auto all_are = [&](std::string_view name, float wanted) {
        return std::ranges::all_of(convolution.attribute(name).numbers,
                                   [&](float each) { return each == wanted; });
    };
    require(terms.rank() == 4 && weights.shape == Shape{1, terms.shape[1], 1, 1} &&
                !convolution.has_input(2) && all_are("strides", 1) && all_are("pads", 0),
            "arithmetic or reshaping before it");
    return reduce(Operation::add, apply(Operation::multiply, terms, weights), 1);
}

void Arithmetic::write(std::vector<Value> outputs) {
    for (Value& output : outputs)
        steps_.push_back({Operation::copy, std::move(output.elements), {}, depths_});
    ++depths_;
}

std::vector<int> Arithmetic::maps_read() const {
    std::vector<char> is_read(scope_.maps.size());
    for (const Step& step : steps_)
        for (const auto* operands : {&step.left, &step.right})
            for (const Element& element : *operands)
                if (element.kind == Operand::half || element.kind == Operand::sigmoid)
                    is_read[element.source] = 1;
    std::vector<int> maps;
    for (int map = 0; map < std::ssize(is_read); ++map)
        if (is_read[map] != 0) maps.push_back(map);
    return maps;
}

size_t Arithmetic::floats() const {
    size_t count = 0;
    for (const Step& step : steps_) count += step.left.size();
    return count;
}

std::vector<net::Pass> Arithmetic::passes(int offset) const {
    std::vector<int> step_offsets(steps_.size());
    const auto operand_of = [&](const Element& element) -> uint32_t {
        if (element.is_constant()) return element.index;
        return element.index + (element.kind == Operand::single ? step_offsets[element.source]
                                                                : scope_.maps[element.source].offset);
    };
    std::vector<size_t> order(steps_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t index) { return steps_[index].depth; });

    std::vector<net::Pass> passes;
    for (const size_t index : order) {
        const Step& step = steps_[index];
        if (step.depth == std::ssize(passes)) passes.push_back({offset});
        step_offsets[index] = offset;
        offset += static_cast<int>(step.left.size());
        for (size_t i = 0; i < step.left.size(); ++i) {
            const Element left = step.left[i], right = step.right.empty() ? Element{} : step.right[i];
            passes.back().instructions.push_back(
                {{operand_of(left), operand_of(right)}, {left.kind, right.kind}, step.operation});
        }
    }
    std::erase_if(passes, [](const net::Pass& pass) { return pass.instructions.empty(); });
    return passes;
}

}  // namespace framelane::inference
