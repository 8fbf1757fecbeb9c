// The two things that ONNX Runtime does not do with a model's bytes, which are a protocol buffer. The ONNX
// library would, but it brings protobuf's runtime along. Both throw `Error` if the bytes are malformed.
#pragma once

#include <set>

#include "pipeline/detection/neural/tensor.hpp"

namespace framelane::neural {

/// The kinds of node in the model's main graph, such as "Conv".
std::set<std::string> operators_in(std::string_view model);

/// The model with those shapes for its inputs, and with all other shapes left for the runtime to work out.
/// Many published files fix a size although their layers take any.
std::string with_input_shapes(std::string_view model, const Tensors& inputs);

}  // namespace framelane::neural
