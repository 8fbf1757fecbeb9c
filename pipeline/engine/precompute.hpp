// The first stages of a chain, run on frames out of order by the threads that decode them.
#pragma once

#include "pipeline/engine/engine.hpp"
#include "pipeline/frame/precomputation.hpp"

namespace framelane {

/// Covers the stages before the first that needs its frames in order, and that one's `measure` if it is the
/// last to read pixels. A frame then holds only its results, unless `pictures_are_wanted` at the end of the
/// chain, or a later stage needs them.
Precomputation precomputation_for(const Engine& engine, bool pictures_are_wanted);

}  // namespace framelane
