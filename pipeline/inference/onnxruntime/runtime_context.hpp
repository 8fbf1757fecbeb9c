#pragma once

#include "pipeline/inference/execution_context.hpp"
#include "pipeline/inference/model.hpp"

namespace framelane::inference {

/// Contexts that are each a session of ONNX Runtime, with that many threads on the CPU. `model` outlives
/// them.
ContextMaker runtime_contexts(const Model& model, Size size, int threads);

}  // namespace framelane::inference
