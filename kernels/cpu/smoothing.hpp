#pragma once

#include "kernels/border.hpp"
#include "kernels/image.hpp"
#include "kernels/ops/separable.hpp"

namespace framelane::cpu {

/// Filters rows `top` to `bottom - 1`. Returns false, and does nothing, if the filter or the instruction set
/// does not suit.
bool try_smoothing(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                   int bottom);

}  // namespace framelane::cpu
