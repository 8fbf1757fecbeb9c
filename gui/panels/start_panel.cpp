#include "gui/actions.hpp"
#include "gui/panels/offers.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

struct JobOffer {
    const char *name, *preset, *help;
};

/// Each loads a preset, and asks for the video.
void draw_jobs(Workspace& workspace) {
    constexpr std::array<JobOffer, 5> jobs{{
        {"Hide faces", "hide-faces", "Blur them, mend the misses and export."},
        {"Hide people", "hide-people", "The same for whole people."},
        {"Hide plates", "hide-plates", "The same for number plates."},
        {"Count", "count", "Count who crosses a line, each way."},
        {"Tune a chain", nullptr, "Add filters and detectors at the left."},
    }};
    heading("What do you want to do?");
    for (const JobOffer& job : jobs) {
        if (ImGui::Button(job.name, {em(7.5F), em(1.6F)}))
            workspace.session.attempt([&] {
                if (job.preset != nullptr) workspace.session.load_preset(job.preset);
                perform("Open...", workspace);
            });
        ImGui::SameLine();
        ImGui::AlignTextToFramePadding();
        text(job.help, colors::dim);
    }
}

}  // namespace

void draw_start_panel(Workspace& workspace) {
    const ImVec2 room = ImGui::GetWindowSize();
    const float width = std::min(em(26), room.x - em(2));
    ImGui::SetCursorPos(snapped((room.x - width) / 2, room.y / 16));
    ImGui::BeginChild("start", {width, 0});
    draw_jobs(workspace);
    heading("Open");
    const std::string opening = workspace.session.opening();
    wrapped_text(opening.empty() ? "A video, a still, a camera or a stream. You can also drop a file here."
                                 : "Opening " + opening,
                 colors::text);
    if (ImGui::Button("Choose a file...", {-1, 0})) perform("Open...", workspace);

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
