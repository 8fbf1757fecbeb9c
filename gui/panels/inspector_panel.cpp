#include <fmt/format.h>

#include <array>
#include <utility>

#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/run/playback/hog_layers.hpp"

namespace framelane::gui {
namespace {

void draw_output_choice(Session& session) {
    std::string& shown = session.controls.inspection.stage_id;
    const auto label = [](const std::string& id) { return id.empty() ? "The whole chain" : "After " + id; };
    ImGui::SetNextItemWidth(-1);
    if (!ImGui::BeginCombo("##output", label(shown).c_str())) return;
    if (ImGui::Selectable(label("").c_str(), shown.empty())) shown.clear();
    for (const StageSettings& stage : session.document.chain)
        if (stage.enabled && ImGui::Selectable(label(stage.id).c_str(), shown == stage.id)) shown = stage.id;
    ImGui::EndCombo();
}

void draw_picture_options(Session& session) {
    Inspection& inspection = session.controls.inspection;
    draw_output_choice(session);
    int mode = inspection.pyramid ? static_cast<int>(*inspection.pyramid) + 1 : 0;
    ImGui::SetNextItemWidth(-1);
    if (ImGui::Combo("##mode", &mode, "The picture\0Its Gaussian pyramid\0Its Laplacian pyramid\0"))
        inspection.pyramid = mode == 0 ? std::nullopt : std::optional(static_cast<PyramidKind>(mode - 1));
    ImGui::Checkbox("Before and after", &inspection.with_before);
    tooltip("Left of the divider is what goes into the chain, or into the stage that is shown.");
    ImGui::Checkbox("Detections and shapes", &session.overlays.annotations);
    tooltip("Also in snapshots and recordings.");
    if (std::ranges::any_of(session.document.chain,
                            [](const StageSettings& stage) { return stage.type->tracks; }))
        ImGui::Checkbox("Trails", &session.overlays.trails);
}

/// `hog` is null while the boxes come from the analysis, and nothing here asks for more.
void draw_hog_options(Session& session, const HogDetails* hog) {
    Inspection& inspection = session.controls.inspection;
    const auto layer = [&](const char* name, HogView view, std::string_view help) {
        if (bool is_on = inspection.hog == view; ImGui::Checkbox(name, &is_on))
            inspection.hog = is_on ? view : HogView::none;
        tooltip(help);
    };
    heading("Inside hog");
    ImGui::Checkbox("Hits before grouping", &session.overlays.hits);
    ImGui::Checkbox("Height guides", &session.overlays.height_guides);
    tooltip("The smallest and largest object that is searched for. They follow the pointer.");
    layer("Score heat map", HogView::heat_map,
          "The template's best score for an object centred here. Red is where a window starts to count.");
    layer("Orientation glyphs", HogView::glyphs, "The edges in each cell, as the template sees them.");
    if (inspection.hog != HogView::glyphs || hog == nullptr) return;
    const double finest = 0, coarsest = 1, height = hog->height_on(glyph_level(*hog, inspection.glyph_level));
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderScalar("##level", ImGuiDataType_Double, &inspection.glyph_level, &finest, &coarsest,
                        fmt::format("For a height of {:.0f} px", height).c_str(),
                        ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
}

void draw_histograms(std::span<const Array<uint32_t>> histograms) {
    constexpr std::array<ImU32, 4> inks{IM_COL32(200, 204, 212, 110), IM_COL32(255, 96, 96, 230),
                                        IM_COL32(96, 220, 120, 230), IM_COL32(96, 150, 255, 230)};
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, em(6)});
    const ImVec2 low = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(low, ImGui::GetItemRectMax(), colors::canvas);
    // A spike at black or white would flatten all the rest.
    uint32_t peak = 1;
    for (const auto& counts : histograms)
        peak = std::max(peak, std::ranges::max(counts.subspan(1, levels - 2)));
    const auto at = [&](int level, uint32_t count) {
        return ImVec2(
            low.x + size.x * static_cast<float>(level) / levels,
            low.y + size.y * (1 - std::min(static_cast<float>(count) / static_cast<float>(peak), 1.0F)));
    };
    for (size_t channel = 0; channel < histograms.size(); ++channel) {
        for (int level = 0; level < levels; ++level) {
            if (channel == 0)
                list.AddRectFilled(at(level, histograms[0][level]), at(level + 1, 0), inks[0]);
            else
                list.PathLineTo(at(level, histograms[channel][level]));
        }
        list.PathStroke(inks.at(channel));
    }
    if (histograms.empty()) return;
    const int pointed =
        std::clamp(static_cast<int>((ImGui::GetMousePos().x - low.x) / size.x * levels), 0, levels - 1);
    tooltip(fmt::format("Luma {}: {} pixels", pointed, histograms[0][pointed]));
}

void draw_inspection(Workspace& workspace) {
    Session& session = workspace.session;
    const ShownFrame* shown = session.shown();
    heading("Show");
    draw_picture_options(session);
    if (shown == nullptr) return;
    const auto runs_hog = [](const StageSettings& stage) {
        return stage.enabled && stage.type->name == "hog";
    };
    if (std::ranges::any_of(session.document.chain, runs_hog))
        draw_hog_options(session, shown->view.attachments.find<HogDetails>());
    heading("Histogram");
    draw_histograms(shown->histograms);
}

/// Returns whether it is the one in front.
bool draw_tab(const char* name, Workspace& workspace, void (*draw)(Workspace&), bool comes_forward = false) {
    // Four tabs have to fit a narrow panel.
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.2F), ImGui::GetStyle().FramePadding.y});
    const bool is_in_front =
        ImGui::BeginTabItem(name, nullptr, comes_forward ? ImGuiTabItemFlags_SetSelected : 0);
    ImGui::PopStyleVar();
    if (!is_in_front) return false;
    ImGui::BeginChild(name);
    draw(workspace);
    ImGui::EndChild();
    ImGui::EndTabItem();
    return true;
}

}  // namespace

void draw_inspector_panel(Workspace& workspace) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.2F), ImGui::GetStyle().FramePadding.y});
    const bool has_tabs = ImGui::BeginTabBar("tabs");
    ImGui::PopStyleVar();
    if (!has_tabs) return;
    workspace.session.controls.inspection.with_histogram = draw_tab("Inspect", workspace, draw_inspection);
    const Session& session = workspace.session;
    const bool is_redaction = session.shown() != nullptr && session.traits().hides();
    if (is_redaction && !workspace.was_redaction) workspace.wants_review = true;
    workspace.was_redaction = is_redaction;
    workspace.review_tools.is_active =
        session.is_reviewable() &&
        draw_tab("Review", workspace, draw_review_panel, std::exchange(workspace.wants_review, false));
    draw_tab("Results", workspace, draw_results_panel);
    draw_tab("Speed", workspace, draw_speed_panel);
    ImGui::EndTabBar();
}

}  // namespace framelane::gui
