// What an ONNX file holds. Its constants are views of the file's bytes.
#pragma once

#include <map>

#include "kernels/error.hpp"
#include "pipeline/inference/graph/tensor.hpp"

namespace framelane::inference {

/// Our kernels cannot run a network, which ONNX Runtime may. The message names the layer.
struct Unsupported : Error {
    using Error::Error;
};

/// Integers are floats too, which hold any length of a shape exactly.
struct Numbers {
    Shape shape;
    std::vector<float> values;
    bool is_integer = false;
};

struct Attribute {
    std::vector<float> numbers;
    std::string_view text, tensor;
};

struct Node {
    std::string kind;  ///< Such as "Conv".
    std::vector<std::string> inputs, outputs;
    std::map<std::string, Attribute, std::less<>> attributes;

    /// An empty name stands for an input that is left out.
    bool has_input(size_t index) const { return index < inputs.size() && !inputs[index].empty(); }

    const Attribute& attribute(std::string_view name) const {
        static const Attribute absent;
        const auto found = attributes.find(name);
        return found == attributes.end() ? absent : found->second;
    }
    float number(std::string_view name, float usual) const {
        const std::vector<float>& numbers = attribute(name).numbers;
        return numbers.empty() ? usual : numbers.front();
    }
    std::string_view text(std::string_view name, std::string_view usual) const {
        return attribute(name).text.empty() ? usual : attribute(name).text;
    }
};

struct Graph {
    int opset = 0;
    /// Each comes after those whose outputs it reads. None only gives a constant.
    std::vector<Node> nodes;
    /// Each as a message for `read_numbers`.
    std::map<std::string, std::string_view> constants;
    Tensors inputs, outputs;
    std::map<std::string, std::string> metadata;
};

}  // namespace framelane::inference
