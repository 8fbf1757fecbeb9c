// The operators that only move numbers about, or work out shapes.
#pragma once

#include "pipeline/inference/graph/scope.hpp"

namespace framelane::inference {

/// Defines the node's outputs. Throws `Unsupported`.
using Reshaping = void (*)(const Node& node, Scope& scope);

/// Null for any other kind of node.
Reshaping reshaping_for(std::string_view kind);

}  // namespace framelane::inference
