// The first stages of a chain, run on frames out of order by the threads that decode them.
#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/frame/precomputation.hpp"

namespace framelane {

/// Does the stages before the first that needs its frames in order. Unless `pictures_are_wanted` at the end
/// of the chain or by a later stage, a frame then holds only its results.
Precomputation precomputation_for(const Chain& chain, bool pictures_are_wanted);

}  // namespace framelane
