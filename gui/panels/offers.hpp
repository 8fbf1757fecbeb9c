// Lists of what can be opened with a click, in the menus and on the start panel.
#pragma once

#include "gui/workspace.hpp"

namespace framelane::gui {

/// The sample, recent inputs and cameras.
void draw_input_offers(Workspace& workspace, float width);
void draw_unsaved_offers(Workspace& workspace);

}  // namespace framelane::gui
