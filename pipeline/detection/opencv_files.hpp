// Detectors as OpenCV saves them. Each function throws `Error` that names what is missing or unsupported.
#pragma once

#include "kernels/detect/cascade.hpp"
#include "pipeline/detection/hog_model.hpp"

namespace framelane {

/// XML or YAML. The file does not say what it finds, or where in the window, so the object is the whole
/// window.
HogModel parse_opencv_hog(std::string_view text);

/// XML, with LBP features and stumps.
CascadeModel parse_opencv_cascade(std::string_view text);

}  // namespace framelane
