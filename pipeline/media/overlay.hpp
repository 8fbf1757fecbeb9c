#pragma once

#include <functional>
#include <span>

#include "pipeline/detection/box.hpp"

namespace framelane::media {

using FillRect = std::function<void(Rect, Rgba)>;

/// Draws each detection's outline and score, as rectangles that lie within a picture of `size`.
void draw_detections(std::span<const Detection> detections, const Mapping& mapping, Size size,
                     const FillRect& fill);

}  // namespace framelane::media
