// What a review draws on the picture. It is all outlines, so that nothing lies over a face.
#pragma once

#include "gui/panels/canvas.hpp"
#include "gui/session.hpp"

namespace framelane::gui {

ImU32 color_of(const review::Person& person);

// `canvas` is that of the source frame.

/// Every cover, and all that has been kept or dismissed.
void draw_covers(const Session& session, const Canvas& canvas);
/// Those of the frames around the one that is shown. Returns the words for the nearest.
std::string_view draw_doubts(const Session& session, const Canvas& canvas);

}  // namespace framelane::gui
