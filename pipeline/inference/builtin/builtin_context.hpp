#pragma once

#include "pipeline/inference/execution_context.hpp"
#include "pipeline/inference/graph/plan.hpp"

namespace framelane::inference {

/// Contexts that run the plan on our own kernels, on that backend's GPU. They share its weights. Throws
/// `Error`.
ContextMaker builtin_contexts(const Plan& plan, const Backend& gpu);

}  // namespace framelane::inference
