#pragma once

#include <string_view>
#include <vector>

#include "pipeline/frame/source_frame.hpp"

namespace framelane::stages {

/// Gives the two ends of a line, or the corners of a polygon, in this frame's pixels. `drawn` is in those of
/// the input's first frame. Throws `Error`, which calls the shape `name`, if it could never count anything.
std::vector<Point> placed_in(const SourceFrame& frame, std::vector<Point> drawn, std::string_view name);

/// By the even-odd rule. A point on a shared edge is in only one of two polygons.
bool polygon_contains(const std::vector<Point>& corners, Point point);

}  // namespace framelane::stages
