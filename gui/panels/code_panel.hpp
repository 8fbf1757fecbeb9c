// The editor of a kernel's code, and the question whether to run code that a preset names.
#pragma once

#include "gui/workspace.hpp"

namespace framelane::gui {

/// Asks where to keep a copy of an example, and opens that. It becomes the code of the stage with that id, or
/// without one, of a new stage.
void ask_new_kernel(Workspace& workspace, const std::string& stage_id = "");
/// Throws `Error`.
void edit_code(Workspace& workspace, const std::string& file);

/// Needs a file to be open.
void draw_code_panel(Workspace& workspace);
void draw_code_question(Workspace& workspace);

}  // namespace framelane::gui
