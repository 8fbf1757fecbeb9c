#include "gui/chain_panel.hpp"

#include <fmt/core.h>

#include "gui/param_widget.hpp"
#include "gui/theme.hpp"

namespace framelane::gui {
namespace {

bool draw_stage(StageSettings& stage, std::span<const StageTime> times) {
    bool changed = ImGui::Checkbox("##enabled", &stage.enabled);
    tooltip("Runs this stage, or passes it by.");
    ImGui::SameLine();
    const bool open = ImGui::CollapsingHeader(
        stage.id.c_str(), stage.values.empty() ? ImGuiTreeNodeFlags_Leaf : ImGuiTreeNodeFlags_DefaultOpen);
    tooltip(stage.type->help);
    if (const auto time = std::ranges::find(times, stage.id, &StageTime::stage_id); time != times.end()) {
        const std::string text = fmt::format("{:.2f} ms", time->milliseconds);
        const ImVec2 padding = ImGui::GetStyle().FramePadding;
        ImGui::GetWindowDrawList()->AddText(
            {ImGui::GetItemRectMax().x - ImGui::CalcTextSize(text.c_str()).x - padding.x,
             ImGui::GetItemRectMin().y + padding.y},
            ImGui::GetColorU32(ImGuiCol_TextDisabled), text.c_str());
    }
    for (size_t i = 0; open && i < stage.values.size(); ++i)
        changed |= draw_param(stage.type->params[i], stage.values[i]);
    ImGui::Spacing();
    return changed;
}

}  // namespace

bool draw_chain_panel(Chain& chain, std::span<const StageTime> times) {
    bool changed = false;
    for (StageSettings& stage : chain) {
        ImGui::PushID(stage.id.c_str());
        changed |= draw_stage(stage, times);
        ImGui::PopID();
    }
    return changed;
}

}  // namespace framelane::gui
