// The first stages of a chain, run on frames out of order by the threads that decode them.
#pragma once

#include "pipeline/engine/engine.hpp"
#include "pipeline/frame/precomputation.hpp"

namespace framelane {

/// What is read of a frame after the chain. Each includes the one before.
enum class Wanted : uint8_t { results, picture, source };

/// Covers the stages before the first that needs its frames in order, and that one's `measure` if it is the
/// last to read pixels. A frame then holds only what is `wanted`, and what a later stage needs.
Precomputation precomputation_for(const Engine& engine, Wanted wanted);

}  // namespace framelane
