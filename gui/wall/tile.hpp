#pragma once

#include "gui/wall/mosaic.hpp"

namespace framelane::gui {

/// Draws one camera into the current window, whose corner is the mosaic's. Returns whether it was clicked.
bool draw_tile(const CameraView& camera, const Mosaic::Tile& tile, unsigned texture, Size mosaic,
               bool shows_annotations);

}  // namespace framelane::gui
