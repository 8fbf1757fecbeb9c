// The HOG descriptor as numbers on the host, for training and for display. The scanners never store one.
#pragma once

#include "kernels/detect/hog.hpp"

namespace framelane::hog {

/// The blocks of a picture in host memory, in the order of `HogTemplate::weights`. Its outermost pixels only
/// serve the gradients, so a window is given with a pixel to spare on each side.
std::vector<float> describe(ConstPixels gray);

}  // namespace framelane::hog
