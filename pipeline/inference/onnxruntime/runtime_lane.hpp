#pragma once

#include "pipeline/inference/lane.hpp"
#include "pipeline/inference/model.hpp"

namespace framelane::inference {

/// Lanes that are each a session of ONNX Runtime, with that many threads on the CPU. `model` outlives them.
LaneMaker runtime_lanes(const Model& model, Size size, int threads);

}  // namespace framelane::inference
