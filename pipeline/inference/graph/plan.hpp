#pragma once

#include "kernels/net/program.hpp"
#include "pipeline/inference/graph/graph.hpp"

namespace framelane::inference {

struct Plan {
    net::Program program;
    /// They lie side by side in a workspace, from this many bytes on.
    Tensors outputs;
    size_t outputs_offset = 0;
};

/// Plans the graph for our kernels, as far as it takes to give those outputs for one picture of that size.
/// Throws `Unsupported`, with a message such as "its Conv layer has a dilation", or `Error` if the file is
/// malformed.
Plan plan_for(const Graph& graph, Size picture, const Tensors& outputs);

}  // namespace framelane::inference
