#pragma once

#include "pipeline/frame/frame.hpp"

namespace framelane {

/// With its line end.
std::string json_line(const Frame& frame);

}  // namespace framelane
