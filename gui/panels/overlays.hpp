#pragma once

#include "gui/panels/canvas.hpp"
#include "gui/session.hpp"

namespace framelane::gui {

ImU32 track_color(std::optional<int64_t> track);

/// Draws what the stages found in the frame that is shown. `canvas` is that of the source frame.
void draw_overlays(const Session& session, const Canvas& canvas, bool is_hovered, bool with_detections);

}  // namespace framelane::gui
