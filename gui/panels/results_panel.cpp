#include <fmt/format.h>

#include "gui/actions.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane::gui {
namespace {

void draw_tally(const evaluation::Tally& tally) {
    const auto percent = [](double share, int64_t of) {
        return of > 0 ? fmt::format("{:.1f}%", 100 * share) : "-";
    };
    figure("Precision", percent(tally.precision(), tally.right + tally.wrong),
           "The share of the detections that are right.");
    figure("Recall", percent(tally.recall(), tally.right + tally.missed),
           "The share of the labels that were found.");
}

void draw_label_check(Workspace& workspace) {
    std::optional<LabelCheck>& labels = workspace.session.labels;
    if (!labels) {
        heading("Labels");
        if (ImGui::Button("Load labels...", {-1, 0})) perform("Load labels...", workspace);
        return tooltip("Colours hits and misses, and shows precision and recall.");
    }
    heading(shortened("Against " + labels->name(), ImGui::GetContentRegionAvail().x));
    const evaluation::Tally here = labels->match().tally();
    text(fmt::format("{} right", here.right), colors::detection);
    ImGui::SameLine();
    text(fmt::format("{} wrong", here.wrong), colors::wrong);
    ImGui::SameLine();
    text(fmt::format("{} missed", here.missed), colors::missed);
    draw_tally(here);
    heading(fmt::format("Over {} frame{}", labels->frames(), labels->frames() == 1 ? "" : "s"));
    tooltip("All that were shown since the chain last changed.");
    draw_tally(labels->total());
    if (ImGui::Button("Unload the labels", {-1, 0})) labels.reset();
}

}  // namespace

void draw_results_panel(Workspace& workspace) {
    const ShownFrame* shown = workspace.session.shown();
    if (shown == nullptr) return text("Nothing is open.", colors::dim);
    const Frame& frame = shown->view;
    heading("This frame");
    figure("Source", fmt::format("{}x{}", frame.source().size.width, frame.source().size.height));
    figure("Picture", fmt::format("{}x{} {}", frame.size().width, frame.size().height,
                                  frame.is_gray() ? "gray" : "colour"));
    figure("Detections", fmt::format("{}", frame.detections.size()));
    draw_label_check(workspace);
    for (const Report& report : frame.reports) {
        heading(report.stage_id);
        for (const Field& field : report.fields) {
            constexpr size_t longest = 200;
            const std::string value = results::json_value(field);
            figure(field.name, value.size() > longest ? "a long list" : value);
        }
    }
    for (const Report& report : workspace.session.status().totals.value_or(std::vector<Report>{})) {
        heading(report.stage_id + ", in the whole video");
        for (const Field& field : report.fields)
            if (std::holds_alternative<int64_t>(field.value)) figure(field.name, results::json_value(field));
    }
}

}  // namespace framelane::gui
