// Reading a convolution from a graph, together with the batch norm and the activation that follow it.
#pragma once

#include "pipeline/inference/graph/scope.hpp"

namespace framelane::inference {

/// The nodes that read each value. A null one stands for the graph's outputs.
using Readers = std::map<std::string, std::vector<const Node*>>;

struct Convolution {
    enum class Kind : uint8_t { dense, depthwise, transposed };

    Kind kind;
    /// Its channels are in the network's order. A transposed one has each output once for each place in its
    /// window, as `net::Layer::enlargement` describes.
    net::Filter filter;
    int enlargement = 1;
    Size size;                       ///< Of its result.
    std::vector<const Node*> nodes;  ///< The last gives the result.
};

/// A window over a map, and the size that it gives.
struct Sweep {
    net::Window window;
    Size size;
};

// Both throw `Unsupported`.

Sweep read_sweep(const Node& node, int64_t side, Size input);
/// `input` is the size of its input's channels.
Convolution read_convolution(const Node& node, Size input, const Readers& readers, Scope& scope);

}  // namespace framelane::inference
