#pragma once

#include <functional>

#include "pipeline/frame/frame.hpp"

namespace framelane {

using FillRect = std::function<void(Rect, Rgba)>;

/// Each track has a colour of its own.
Rgba color_of(std::optional<int64_t> track);
/// The id of a track, or else the score.
std::string caption_of(const Detection& detection);

/// Draws the outlines and detections, as rectangles that lie within a picture of `size`.
void draw_annotations(const Annotations& annotations, const Mapping& mapping, Size size,
                      const FillRect& fill);

}  // namespace framelane
