#pragma once

#include "gui/workspace.hpp"

namespace framelane::gui {

/// Adds the choices of an export to a request for its file, and starts it once that is named.
void ask_export(Workspace& workspace, FileChooser::Request request);

}  // namespace framelane::gui
