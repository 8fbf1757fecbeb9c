// Planning needs no GPU, and has five steps:
// 1. Each tensor becomes an array that says where its numbers will be. Joining, splitting and shuffling
// channels only rearrange that array, and the next layer's weights are put into the same order.
// 2. Batch norms and activations are folded into their convolutions. Convolutions of one input become one.
// 3. A layer joins the one that alone reads it. An inverted residual with up to 32 outputs is then one
// launch.
// 4. What follows the last convolutions becomes one instruction for each number of the outputs.
// 5. Maps that are not in use at the same time share memory.
#include "pipeline/inference/graph/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "pipeline/inference/graph/arithmetic.hpp"
#include "pipeline/inference/graph/layers.hpp"
#include "pipeline/inference/graph/reshaping.hpp"
#include "pipeline/inference/graph/schedule.hpp"

namespace framelane::inference {
namespace {

/// The nodes that the outputs depend on, in order.
std::vector<const Node*> needed_nodes(const Graph& graph, const Tensors& outputs) {
    std::set<std::string> needed;
    for (const Tensor& output : outputs) needed.insert(output.name);
    std::vector<const Node*> nodes;
    for (const Node& node : std::views::reverse(graph.nodes)) {
        if (std::ranges::none_of(node.outputs,
                                 [&](const std::string& name) { return needed.contains(name); }))
            continue;
        nodes.push_back(&node);
        needed.insert(node.inputs.begin(), node.inputs.end());
    }
    std::ranges::reverse(nodes);
    return nodes;
}

void check_kinds(std::span<const Node* const> nodes) {
    constexpr size_t most_nodes = 10'000;
    for (const Node* node : nodes)
        if (!LayerPlanner::knows(node->kind) && !Arithmetic::knows(node->kind) &&
            reshaping_for(node->kind) == nullptr)
            throw Unsupported(fmt::format("it has a layer of the kind {:.60}", node->kind));
    require(nodes.size() <= most_nodes, "it has too many layers");
}

Readers readers_of(std::span<const Node* const> nodes, const Tensors& outputs) {
    Readers readers;
    for (const Node* node : nodes)
        for (const std::string& name : node->inputs) readers[name].push_back(node);
    for (const Tensor& output : outputs) readers[output.name].push_back(nullptr);
    return readers;
}

Value picture_value(Size size) {
    Value picture{{1, 3, 1, 1}, {}, size};
    for (uint32_t plane = 0; plane < 3; ++plane) picture.elements.push_back({plane, 0, net::Operand::half});
    return picture;
}

}  // namespace

Plan plan_for(const Graph& graph, Size picture, const Tensors& outputs) {
    const std::vector<const Node*> nodes = needed_nodes(graph, outputs);
    check_kinds(nodes);
    require(graph.inputs.size() == 1, "it has several inputs");
    require(picture.width % 2 == 0 && picture.height % 2 == 0, "its input has an odd size");
    const Readers readers = readers_of(nodes, outputs);

    Plan plan{.program = {.maps = {{{picture.width / 2, picture.height / 2}, net::cell_channels}}}};
    Scope scope(graph, plan.program.maps);
    scope.define(graph.inputs[0].name, picture_value(picture));
    LayerPlanner layers(scope, readers, plan.program.layers);
    Arithmetic arithmetic(scope);
    std::string subject;
    try {
        for (const Node* node : nodes) {
            subject = fmt::format("its {} layer", node->kind);
            if (const Reshaping reshape = reshaping_for(node->kind))
                reshape(*node, scope);
            else if (!layers.plan(*node))
                scope.define(node->outputs[0],
                             node->kind == "Conv" ? arithmetic.weighted_sum(*node) : arithmetic.plan(*node));
            for (const std::string& name : node->inputs)
                if (readers.at(name).back() == node) scope.forget(name);
        }

        subject = "its output";
        std::vector<Value> values;
        for (const Tensor& output : outputs) {
            const Value& value = values.emplace_back(by_pixel(scope.value(output.name), scope.maps));
            require(!value.is_integer, "integers");
            scope.spend(8 * value.elements.size());
            plan.outputs.push_back({output.name, ElementType::float32, value.shape});
        }
        arithmetic.write(std::move(values));

        subject = "it";
        const std::vector<int> kept = arithmetic.maps_read();
        fuse_layers(plan.program, kept);
        const size_t first_float = place_maps(plan.program, kept) / 2;
        plan.program.passes = arithmetic.passes(static_cast<int>(first_float));
        plan.outputs_offset = (first_float + arithmetic.floats()) * sizeof(float);
        plan.program.workspace_bytes = round_up<size_t>(plan.outputs_offset, 256);
        for (const Tensor& output : plan.outputs) plan.outputs_offset -= output.bytes();
    } catch (const Unsupported& reason) {
        throw Unsupported(fmt::format("{} has {}", subject, reason.what()));
    }
    return plan;
}

}  // namespace framelane::inference
