#include <fmt/format.h>

#include <utility>

#include "gui/actions.hpp"
#include "gui/panels/offers.hpp"
#include "gui/panels/panels.hpp"
#include "gui/probe.hpp"
#include "gui/widgets.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane::gui {
namespace {

void draw_built_in_presets(Workspace& workspace) {
    static const std::vector<std::string> names = built_in_presets();
    heading("Built in");
    for (const std::string& name : names)
        if (ImGui::MenuItem(name.c_str()))
            workspace.session.attempt([&] { workspace.session.load_preset(name); });
}

void draw_menu(Workspace& workspace, const std::string& menu) {
    if (!ImGui::BeginMenu(menu.c_str())) return;
    if (ImGui::IsWindowAppearing() && (menu == "File" || menu == "Presets")) workspace.offers.look();
    for (const Action& action : actions())
        if (action.menu == menu &&
            ImGui::MenuItem(action.name.c_str(), chord_text(action.chord).c_str(),
                            action.is_on != nullptr && action.is_on(workspace), action.can_run(workspace)))
            perform(action, workspace);
    if (menu == "File") draw_input_offers(workspace, em(20));
    if (menu == "Presets") {
        draw_built_in_presets(workspace);
        draw_unsaved_offers(workspace);
    }
    ImGui::EndMenu();
}

void draw_work_under_way(Workspace& workspace) {
    const Session& session = workspace.session;
    if (const std::string name = session.opening(); !name.empty())
        text("Opening " + shortened(name, em(16)), colors::dim);
    if (session.status().recording) {
        text(session.status().streaming ? "Streaming" : "Recording", colors::wrong);
        if (ImGui::SmallButton("Stop")) session.player()->stop_recording();
    }
    if (Run* run = session.export_run(); run != nullptr) {
        const RunStatus progress = run->status();
        text("Exporting", colors::accent);
        const std::string done = progress.fraction ? fmt::format("{:.0f}%", 100 * *progress.fraction)
                                                   : fmt::format("{} frames", progress.frames);
        ImGui::ProgressBar(static_cast<float>(progress.fraction.value_or(0)), {em(9), 0}, done.c_str());
        if (ImGui::SmallButton("Cancel")) run->stop();
    }
}

void draw_wall_buttons(Workspace& workspace) {
    const Session& session = workspace.session;
    if (session.camera().empty()) return;
    if (ImGui::SmallButton("Back to the wall")) perform("Back to the wall", workspace);
    probe::name_item({"menu", "wall"});
    text(shortened(session.camera(), em(12)), colors::accent);
    if (!session.document.is_modified()) return;
    if (ImGui::SmallButton("Save its chain")) perform("Save the chain", workspace);
    probe::name_item({"menu", "save"});
}

}  // namespace

float draw_menu_bar(Workspace& workspace) {
    if (!ImGui::BeginMainMenuBar()) return 0;
    std::string_view last;
    for (const Action& action : actions())
        if (std::exchange(last, action.menu) != action.menu) draw_menu(workspace, action.menu);
    ImGui::Dummy({em(2), 0});
    draw_wall_buttons(workspace);
    draw_work_under_way(workspace);

    const std::string& device = workspace.device;
    const float left = ImGui::GetWindowWidth() - ImGui::CalcTextSize(device.c_str()).x - em(0.7F);
    if (left > ImGui::GetCursorPosX()) {
        ImGui::SetCursorPosX(left);
        text(device, colors::dim);
    }
    const float height = ImGui::GetWindowHeight();
    ImGui::EndMainMenuBar();
    return height;
}

}  // namespace framelane::gui
