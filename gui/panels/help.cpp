#include <GLFW/glfw3.h>

#include <utility>

#include "gui/actions.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

void draw_shortcuts(std::initializer_list<std::string_view> menus) {
    for (const std::string_view menu : menus) {
        heading(menu);
        for (const Action& action : actions())
            if (action.menu == menu && action.chord != Chord{})
                figure(action.name.substr(0, action.name.find("...")), chord_text(action.chord));
    }
}

void draw_gestures() {
    heading("Picture");
    figure("Zoom", "Wheel");
    figure("Pan", "Drag, or in a review Ctrl+drag");
    figure("Fit", "Double click");
    heading("In a review");
    figure("See the original", "Hold O");
    figure("Keep visible, or hide again", "Click");
    figure("Hide a miss", "Drag");
    figure("Dismiss, split, join or shorten", "Right click");
    figure("Mute or bleep", "Drag on the waveform");
    heading("Shapes");
    figure("Move a point", "Drag it");
    figure("Add a corner", "Drag an edge's dot");
    figure("Remove a corner", "Right click");
    figure("Finish drawing", "Esc");
    heading("Chain");
    figure("Reorder", "Drag a stage's name");
    figure("Type a value", "Ctrl+click");
}

}  // namespace

void draw_help(Workspace& workspace) {
    const bool opens = std::exchange(workspace.wants_help, false);
    if (opens) ImGui::OpenPopup("help");
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(em(56), screen.x), 0});
    if (!ImGui::BeginPopup("help")) return;
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {em(1), 0});
    if (ImGui::BeginTable("columns", 3, ImGuiTableFlags_PadOuterX | ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        draw_shortcuts({"File", "Review"});
        ImGui::TableNextColumn();
        draw_shortcuts({"Play", "View", "Edit"});
        ImGui::TableNextColumn();
        draw_gestures();
        draw_shortcuts({"Presets", "Help"});
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
    if (!opens && workspace.window.pressed().key == GLFW_KEY_F1) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace framelane::gui
