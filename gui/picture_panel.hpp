#pragma once

#include "pipeline/frame.hpp"

namespace framelane::gui {

/// Fits the frame's picture, which `texture` holds, into the current window and draws its detections.
void draw_picture_panel(const Frame& frame, unsigned texture);

}  // namespace framelane::gui
