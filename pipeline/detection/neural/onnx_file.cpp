#include "pipeline/detection/neural/onnx_file.hpp"

#include <algorithm>

#include "kernels/error.hpp"

namespace framelane::neural {
namespace {

// The numbers of fields in onnx.proto, each after the message that has it.
constexpr uint64_t model_graph = 7;
constexpr uint64_t graph_node = 1, graph_input = 11, graph_output = 12, graph_value_info = 13;
constexpr uint64_t node_operator = 4;
constexpr uint64_t value_name = 1, value_type = 2, type_tensor = 1, tensor_shape = 2;
constexpr uint64_t shape_dimension = 1, dimension_length = 1;

enum WireType : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

constexpr uint64_t key_of(uint64_t number, WireType type) {
    return number << 3 | type;
}

[[noreturn]] void refuse_bytes() {
    throw Error("it is no ONNX file, or not a whole one");
}

uint64_t take_varint(std::string_view& bytes) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        value |= uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return value;
    }
    refuse_bytes();
}

std::string varint_bytes(uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
}

std::string delimited_field(uint64_t number, std::string_view content) {
    return varint_bytes(key_of(number, delimited)).append(varint_bytes(content.size())).append(content);
}

struct WireField {
    uint64_t key;
    std::string_view whole, content;
};

WireField take_field(std::string_view& message) {
    const std::string_view start = message;
    const uint64_t key = take_varint(message);
    uint64_t size = 0;
    switch (key & 7) {
        case varint: take_varint(message); break;
        case fixed64: size = 8; break;
        case delimited: size = take_varint(message); break;
        case fixed32: size = 4; break;
        default: refuse_bytes();
    }
    if (size > message.size()) refuse_bytes();
    const std::string_view content = message.substr(0, size);
    message.remove_prefix(size);
    return {key, start.substr(0, start.size() - message.size()), content};
}

std::vector<std::string_view> contents_of(std::string_view message, uint64_t number) {
    std::vector<std::string_view> contents;
    while (!message.empty())
        if (const WireField field = take_field(message); field.key == key_of(number, delimited))
            contents.push_back(field.content);
    return contents;
}

using Edit = std::function<std::string(std::string_view)>;

/// Applies `edit` to the content of each field of that number. Without one, those fields are dropped.
Edit within(uint64_t number, const Edit& edit) {
    return [=](std::string_view message) {
        std::string edited;
        while (!message.empty()) {
            const WireField field = take_field(message);
            if (field.key != key_of(number, delimited))
                edited += field.whole;
            else if (edit)
                edited += delimited_field(number, edit(field.content));
        }
        return edited;
    };
}

Edit within_shape(const Edit& edit) {
    return within(value_type, within(type_tensor, within(tensor_shape, edit)));
}

std::string shape_message(const Tensor& tensor) {
    std::string message;
    for (const int64_t length : tensor.shape)
        message += delimited_field(shape_dimension,
                                   varint_bytes(key_of(dimension_length, varint)) + varint_bytes(length));
    return message;
}

}  // namespace

std::set<std::string> operators_in(std::string_view model) {
    const std::vector<std::string_view> graphs = contents_of(model, model_graph);
    if (graphs.empty()) refuse_bytes();
    std::set<std::string> operators;
    for (const std::string_view node : contents_of(graphs.back(), graph_node))
        for (const std::string_view name : contents_of(node, node_operator)) operators.emplace(name);
    return operators;
}

std::string with_input_shapes(std::string_view model, const Tensors& inputs) {
    // Older files list their weights among the inputs.
    const Edit reshape = [&](std::string_view value) {
        for (const std::string_view name : contents_of(value, value_name))
            if (const auto input = std::ranges::find(inputs, name, &Tensor::name); input != inputs.end())
                return within_shape([&](std::string_view /*shape*/) { return shape_message(*input); })(value);
        return std::string(value);
    };
    return within(model_graph, [&](std::string_view graph) {
        std::string edited = within(graph_value_info, nullptr)(graph);
        edited = within(graph_output, within_shape(nullptr))(edited);
        return within(graph_input, reshape)(edited);
    })(model);
}

}  // namespace framelane::neural
