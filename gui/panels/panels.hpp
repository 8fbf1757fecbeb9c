// The parts of the window. Each has a file of its name, and draws into the current ImGui window.
#pragma once

#include "gui/workspace.hpp"

namespace framelane::gui {

/// Returns its height.
float draw_menu_bar(Workspace& workspace);
void draw_settings_panel(Workspace& workspace);
void draw_chain_panel(Workspace& workspace);
void draw_stage_picker(Workspace& workspace);
/// After the stage whose output was chosen to be shown. Without one, a filter goes before the detectors, and
/// anything else to the end. Throws `Error`.
void add_stage(Workspace& workspace, const StageType& type);
/// Needs a frame to show.
void draw_picture_panel(Workspace& workspace);
void draw_start_panel(Workspace& workspace);
void draw_timeline_panel(Workspace& workspace);
void draw_inspector_panel(Workspace& workspace);
void draw_results_panel(Workspace& workspace);
void draw_speed_panel(Workspace& workspace);
/// These two need a frame to show.
void draw_review_panel(Workspace& workspace);
void draw_people_strip(Workspace& workspace);
void draw_help(Workspace& workspace);

}  // namespace framelane::gui
