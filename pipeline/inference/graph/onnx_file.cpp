#include "pipeline/inference/graph/onnx_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "pipeline/inference/graph/wire.hpp"

namespace framelane::inference {
namespace {

using wire::content_of;
using wire::Field;
using wire::for_each_field;

// The numbers of fields in onnx.proto, each after the message that has it.
constexpr uint64_t model_version = 1, model_graph = 7, model_opset = 8, model_metadata = 14;
constexpr uint64_t opset_domain = 1, opset_version = 2, entry_key = 1, entry_value = 2;
constexpr uint64_t graph_node = 1, graph_initializer = 5, graph_input = 11, graph_output = 12,
                   graph_value_info = 13;
constexpr uint64_t node_input = 1, node_output = 2, node_operator = 4, node_attribute = 5, node_domain = 7;
constexpr uint64_t attribute_name = 1, attribute_float = 2, attribute_integer = 3, attribute_text = 4,
                   attribute_tensor = 5, attribute_floats = 7, attribute_integers = 8;
constexpr uint64_t data_lengths = 1, data_type = 2, data_floats = 4, data_int32s = 5, data_int64s = 7,
                   data_name = 8, data_raw = 9, data_location = 14;
constexpr uint64_t value_name = 1, value_type = 2, type_tensor = 1, tensor_element_type = 1, tensor_shape = 2;
constexpr uint64_t shape_dimension = 1, dimension_length = 1;

/// A few bytes of a file become a hundred of memory. The largest detectors have some tens of thousands.
constexpr size_t most_parts = 1'000'000;

template <class Stored>
void append_raw(std::string_view bytes, std::vector<float>& values) {
    if (bytes.size() % sizeof(Stored) != 0) wire::refuse_bytes();
    const size_t start = values.size(), count = bytes.size() / sizeof(Stored);
    values.resize(start + count);
    for (size_t i = 0; i < count; ++i) {
        Stored value{};
        std::memcpy(&value, bytes.data() + i * sizeof(value), sizeof(value));
        values[start + i] = static_cast<float>(value);
    }
}

template <class Number>
void append_varints(std::string_view bytes, std::vector<Number>& values) {
    while (!bytes.empty())
        values.push_back(static_cast<Number>(static_cast<int64_t>(wire::take_varint(bytes))));
}

bool is_standard(std::string_view domain) {
    return domain.empty() || domain == "ai.onnx";
}

class GraphReader {
public:
    Graph read(std::string_view model) {
        const std::string_view message = content_of(model, model_graph);
        if (message.empty()) wire::refuse_bytes();
        for_each_part(model, [&](const Field& field) {
            if (field.number == model_opset && is_standard(content_of(field.content, opset_domain)))
                graph_.opset = static_cast<int>(wire::integer_in(content_of(field.content, opset_version)));
            if (field.number == model_metadata)
                graph_.metadata.emplace(content_of(field.content, entry_key),
                                        content_of(field.content, entry_value));
        });
        for_each_part(message, [&](const Field& field) {
            if (field.number == graph_initializer)
                graph_.constants.emplace(content_of(field.content, data_name), field.content);
        });
        for_each_field(message, [&](const Field& field) {
            if (field.number == graph_node) add(read_node(field.content));
            if (field.number == graph_input) graph_.inputs.push_back(read_declaration(field.content));
            if (field.number == graph_output) graph_.outputs.push_back(read_declaration(field.content));
        });
        // Older files list their weights among the inputs.
        std::erase_if(graph_.inputs,
                      [&](const Tensor& input) { return graph_.constants.contains(input.name); });
        return std::move(graph_);
    }

private:
    void count_parts(size_t more) {
        parts_ += more;
        if (parts_ > most_parts) throw Error(fmt::format("its graph has more than {} parts", most_parts));
    }

    template <class Visit>
    void for_each_part(std::string_view message, Visit visit) {
        for_each_field(message, [&](const Field& field) {
            count_parts(1);
            visit(field);
        });
    }

    Tensor read_declaration(std::string_view message) {
        const std::string_view type = content_of(content_of(message, value_type), type_tensor);
        Tensor tensor{std::string(content_of(message, value_name)),
                      static_cast<ElementType>(wire::integer_in(content_of(type, tensor_element_type)))};
        for_each_part(content_of(type, tensor_shape), [&](const Field& dimension) {
            const int64_t length = wire::integer_in(content_of(dimension.content, dimension_length));
            tensor.shape.push_back(length > 0 ? length : -1);
        });
        return tensor;
    }

    Attribute read_attribute(std::string_view message) {
        Attribute attribute{.text = content_of(message, attribute_text),
                            .tensor = content_of(message, attribute_tensor)};
        for_each_field(message, [&](const Field& field) {
            const bool has_floats = field.number == attribute_float || field.number == attribute_floats;
            if (!has_floats && field.number != attribute_integer && field.number != attribute_integers)
                return;
            count_parts(field.content.size() / 16);
            if (has_floats)
                append_raw<float>(field.content, attribute.numbers);
            else
                append_varints(field.content, attribute.numbers);
        });
        return attribute;
    }

    Node read_node(std::string_view message) {
        Node node{std::string(content_of(message, node_operator))};
        if (const std::string_view domain = content_of(message, node_domain); !is_standard(domain))
            node.kind = fmt::format("{}.{}", domain, node.kind);
        for_each_part(message, [&](const Field& field) {
            if (field.number == node_input) node.inputs.emplace_back(field.content);
            if (field.number == node_output) node.outputs.emplace_back(field.content);
            if (field.number == node_attribute)
                node.attributes.emplace(content_of(field.content, attribute_name),
                                        read_attribute(field.content));
        });
        if (node.outputs.empty()) wire::refuse_bytes();
        return node;
    }

    /// Exporters write equal weights once, and pass them on through identities.
    void add(Node node) {
        if (node.kind == "Constant" && !node.attribute("value").tensor.empty())
            graph_.constants.emplace(node.outputs[0], node.attribute("value").tensor);
        else if (node.kind == "Identity" && node.has_input(0) && graph_.constants.contains(node.inputs[0]))
            graph_.constants.emplace(node.outputs[0], graph_.constants.at(node.inputs[0]));
        else
            graph_.nodes.push_back(std::move(node));
    }

    Graph graph_;
    size_t parts_ = 0;
};

using Edit = std::function<std::string(std::string_view)>;

/// Applies `edit` to the content of each field of that number. Without one, those fields are dropped.
Edit within(uint64_t number, const Edit& edit) {
    return [=](std::string_view message) {
        std::string edited;
        for_each_field(message, [&](const Field& field) {
            if (field.number != number || field.type != wire::Type::delimited)
                edited += field.whole;
            else if (edit)
                edited += wire::delimited_field(number, edit(field.content));
        });
        return edited;
    };
}

/// Older exporters list the weights among the inputs. From version 4 of the format on, that lets a caller
/// replace them, so a runtime cannot lay them out for speed.
std::string without_other_inputs(std::string_view graph, const Tensors& inputs) {
    std::string edited;
    for_each_field(graph, [&](const Field& field) {
        if (field.number != graph_input ||
            std::ranges::count(inputs, content_of(field.content, value_name), &Tensor::name) > 0)
            edited += field.whole;
    });
    return edited;
}

Edit within_shape(const Edit& edit) {
    return within(value_type, within(type_tensor, within(tensor_shape, edit)));
}

std::string shape_message(const Tensor& tensor) {
    std::string message;
    for (const int64_t length : tensor.shape)
        message += wire::delimited_field(shape_dimension, wire::integer_field(dimension_length, length));
    return message;
}

}  // namespace

Graph read_graph(std::string_view model) {
    return GraphReader().read(model);
}

Numbers read_numbers(std::string_view tensor) {
    constexpr size_t most_bytes = 256 << 20;
    if (tensor.size() > most_bytes) throw Unsupported("a constant of more than 256 MB");
    if (wire::integer_in(content_of(tensor, data_location)) != 0)
        throw Unsupported("weights in a file of their own");
    const auto type = static_cast<ElementType>(wire::integer_in(content_of(tensor, data_type)));
    if (type != ElementType::float32 && type != ElementType::int32 && type != ElementType::int64)
        throw Unsupported("numbers that are neither floats nor integers");

    Numbers numbers{.is_integer = type != ElementType::float32};
    for_each_field(tensor, [&](const Field& field) {
        const bool is_raw = field.number == data_raw;
        if (field.number == data_lengths)
            append_varints(field.content, numbers.shape);
        else if (field.number == data_int32s || field.number == data_int64s)
            append_varints(field.content, numbers.values);
        else if (field.number == data_floats || (is_raw && type == ElementType::float32))
            append_raw<float>(field.content, numbers.values);
        else if (is_raw)
            (type == ElementType::int32 ? append_raw<int32_t> : append_raw<int64_t>)(field.content,
                                                                                     numbers.values);
    });
    double stated = 1;
    for (const int64_t length : numbers.shape) {
        if (length < 0) wire::refuse_bytes();
        stated *= static_cast<double>(length);
    }
    if (stated != static_cast<double>(numbers.values.size())) wire::refuse_bytes();
    return numbers;
}

std::string with_input_shapes(std::string_view model, const Tensors& inputs) {
    const Edit reshape = [&](std::string_view value) {
        const auto input = std::ranges::find(inputs, content_of(value, value_name), &Tensor::name);
        if (input == inputs.end()) return std::string(value);
        return within_shape([&](std::string_view /*shape*/) { return shape_message(*input); })(value);
    };
    return within(model_graph, [&](std::string_view graph) {
        std::string edited = within(graph_value_info, nullptr)(graph);
        edited = within(graph_output, within_shape(nullptr))(edited);
        if (wire::integer_in(content_of(model, model_version)) >= 4)
            edited = without_other_inputs(edited, inputs);
        return within(graph_input, reshape)(edited);
    })(model);
}

}  // namespace framelane::inference
