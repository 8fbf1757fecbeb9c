// Reading a model's bytes. Each function throws `Error` if they are malformed.
#pragma once

#include "pipeline/inference/graph/graph.hpp"

namespace framelane::inference {

/// The graph keeps views of `model`.
Graph read_graph(std::string_view model);

/// Throws `Unsupported` for numbers of a rare type, or in a file of their own.
Numbers read_numbers(std::string_view tensor);

/// The model with those shapes for its inputs, and with all other shapes left for the runtime to work out.
/// Many published files fix a size although their layers take any. `inputs` are all that are no weights.
std::string with_input_shapes(std::string_view model, const Tensors& inputs);

}  // namespace framelane::inference
