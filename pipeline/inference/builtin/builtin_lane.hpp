#pragma once

#include "pipeline/inference/graph/plan.hpp"
#include "pipeline/inference/lane.hpp"

namespace framelane::inference {

/// Lanes that run the plan on our own kernels, on that backend's GPU. They share its weights. Throws `Error`.
LaneMaker builtin_lanes(const Plan& plan, const Backend& gpu);

}  // namespace framelane::inference
