#include "gui/actions.hpp"
#include "gui/panels/offers.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {

void draw_start_panel(Workspace& workspace) {
    const ImVec2 room = ImGui::GetWindowSize();
    const float width = std::min(em(26), room.x - em(2));
    ImGui::SetCursorPos(snapped((room.x - width) / 2, room.y / 8));
    ImGui::BeginChild("start", {width, 0});
    if (const std::string name = workspace.session.opening(); !name.empty()) {
        wrapped_text("Opening " + name, colors::text);
    } else {
        wrapped_text("Open a video, a still, a camera or a stream, or drop a file on this window.",
                     colors::text);
    }
    ImGui::Spacing();
    if (ImGui::Button("Choose a file...", {-1, em(2)})) perform("Open...", workspace);

    std::string& address = workspace.offers.address;
    ImGui::SetNextItemWidth(-em(4.5F));
    bool entered =
        edit_text("##address", "rtsp://... or https://...", address, ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::SameLine();
    entered |= ImGui::Button("Open", {-1, 0});
    if (entered && !trimmed(address).empty()) workspace.session.open(std::string(trimmed(address)));

    draw_input_offers(workspace, width - em(1));
    draw_unsaved_offers(workspace);
    ImGui::EndChild();
}

}  // namespace framelane::gui
