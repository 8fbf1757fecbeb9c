#include "gui/panels/offers.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/user_files.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/assets.hpp"

namespace framelane::gui {
namespace {

bool offer(const std::string& label, std::string_view help, bool is_possible = true) {
    ImGui::PushID(help.data(), help.data() + help.size());
    const bool chosen = ImGui::MenuItem(label.c_str(), nullptr, false, is_possible);
    ImGui::PopID();
    tooltip(help);
    return chosen;
}

}  // namespace

void RecentInputs::look() {
    constexpr size_t most_unsaved = 5;
    recent = recent_inputs();
    cameras = list_cameras();
    unsaved = unsaved_chains();
    unsaved.resize(std::min(unsaved.size(), most_unsaved));
    sample = assets_folder() / "sample.mp4";
    std::erase(recent, sample);
}

void draw_input_offers(Workspace& workspace, float width) {
    const RecentInputs& offers = workspace.offers;
    heading("Sample");
    if (offer("People on a square", offers.sample)) workspace.session.open(offers.sample);
    if (!offers.recent.empty()) heading("Recent");
    for (const std::string& name : offers.recent)
        if (offer(shortened(name, width), name)) workspace.session.open(name);
    heading("Cameras");
    for (const Camera& camera : offers.cameras)
        if (offer(shortened(camera.problem.empty() ? camera.name
                                                   : fmt::format("{}: {}", camera.path, camera.problem),
                            width),
                  camera.path, camera.problem.empty()))
            workspace.session.open(camera.path);
    if (offers.cameras.empty()) text("None found", colors::dim);
}

void draw_unsaved_offers(Workspace& workspace) {
    Session& session = workspace.session;
    bool has_heading = false;
    for (const std::filesystem::path& draft : workspace.offers.unsaved) {
        if (draft == session.document.draft()) continue;
        if (!std::exchange(has_heading, true)) heading("Chains that were left unsaved");
        std::string date = draft.filename().string().substr(0, std::string_view("2000-01-01_00.00").size());
        std::ranges::replace(date, '_', ' ');
        std::ranges::replace(date, '.', ':');
        if (offer(date, draft.string())) session.attempt([&] { session.restore(draft); });
    }
}

}  // namespace framelane::gui
