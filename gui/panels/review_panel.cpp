#include <fmt/format.h>

#include "gui/actions.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

void action_button(Workspace& workspace, const std::string& label, std::string_view action,
                   std::string_view help) {
    ImGui::BeginDisabled(!find_action(action).can_run(workspace));
    if (ImGui::Button(label.c_str(), {-1, 0})) perform(action, workspace);
    ImGui::EndDisabled();
    tooltip(help);
}

void draw_analysis_state(const Session& session) {
    const Reviewer& reviewer = *session.reviewer();
    const review::Review& latest = *reviewer.latest();
    if (!reviewer.analysis_task()) {
        wrapped_text(session.is_seekable()
                         ? "Add a track stage before redact to choose people and find misses."
                         : "A live input has no analysis. It takes only masks, with --edits.",
                     colors::dim);
    } else if (const std::string failure = reviewer.analysis_task()->failure(); !failure.empty()) {
        wrapped_text("The analysis failed: " + failure, colors::problem);
    } else if (reviewer.is_analysing()) {
        const double reached =
            latest.track_index.frames ? latest.analysis->facts(latest.track_index.frames->last).time : 0;
        const double share = std::min(reached / session.status().info->duration.value_or(1e9), 1.0);
        ImGui::ProgressBar(static_cast<float>(share), {-1, 0}, "");
        centre_on_item(fmt::format("Analysing, {:.0f}%", 100 * share));
    }
}

void draw_file_state(Session& session) {
    const Reviewer& reviewer = *session.reviewer();
    const EditsStore* store = reviewer.store();
    if (store == nullptr) return;
    if (!store->misreading().empty())
        wrapped_text("Mend the file to go on. " + store->misreading(), colors::problem);
    if (!store->failure().empty()) wrapped_text("Not saved: " + store->failure(), colors::problem);
    if (review::Edits& edits = session.document.edits; reviewer.is_foreign(edits)) {
        wrapped_text("These edits were made for " + edits.video->name +
                         ", so nobody is kept visible and nothing is exported.",
                     colors::problem);
        if (ImGui::Button("It is the same footage", {-1, 0})) reviewer.adopt(edits);
    }
    for (const std::string& warning : reviewer.latest()->identities.warnings())
        wrapped_text(warning, colors::problem);
}

/// A row for each edit, which leads to its place or removes it. `describe` gives its words, and `visit` goes
/// there.
template <class Edit, class Describe, class Visit>
void draw_rows(std::vector<Edit>& edits, Describe describe, Visit visit) {
    ImGui::PushID(&edits);
    std::optional<size_t> removed;
    ImGuiListClipper visible;
    visible.Begin(static_cast<int>(edits.size()));
    while (visible.Step())
        for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
            ImGui::PushID(i);
            const float width = ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight();
            ImGui::AlignTextToFramePadding();
            if (ImGui::Selectable(describe(edits[i]).c_str(), false, 0, {width - em(0.3F), 0}))
                visit(edits[i]);
            ImGui::SameLine(width);
            if (icon_button("remove", Icon::remove, "Removes this edit.", false, true)) removed = i;
            ImGui::PopID();
        }
    if (removed) edits.erase(edits.begin() + *removed);
    ImGui::PopID();
}

void draw_edits(Workspace& workspace) {
    Session& session = workspace.session;
    review::Edits& edits = session.document.edits;
    const review::Review& latest = *session.reviewer()->latest();
    const auto clock = [&](int64_t frame) { return clock_text(session.time_of(frame), 1); };
    const auto who = [&](const review::Place& place) {
        const auto people = latest.identities.people_at(place);
        return people.size() == 1 ? fmt::format("#{}", people[0]->main().id) : "?";
    };
    const auto go_there = [&](const review::Place& place) { session.go_to(place.frame); };

    draw_rows(edits.keeps, [&](const auto& place) { return "Keep " + who(place) + " visible"; }, go_there);
    draw_rows(edits.splits, [&](const auto& place) { return "Split at " + clock(place.frame); }, go_there);
    draw_rows(
        edits.joins, [&](const auto& ends) { return "Join " + who(ends[0]) + " at " + clock(ends[1].frame); },
        [&](const auto& ends) { go_there(ends[1]); });
    draw_rows(
        edits.hides,
        [&](const auto& box) {
            return "Box " + clock(box.frames().first) + " to " + clock(box.frames().last);
        },
        [&](const review::DrawnBox& box) {
            workspace.review_tools.select_drawn_box(&box - edits.hides.data());
            session.go_to(session.position() == box.frames().first ? box.frames().last : box.frames().first);
        });
    draw_rows(
        edits.masks,
        [](const review::Mask& mask) {
            return fmt::format("Mask at {:.0f}, {:.0f}", mask.box.x, mask.box.y);
        },
        [](const review::Mask& /*mask*/) {});
    draw_rows(
        edits.mutes,
        [](const review::Mute& mute) {
            return "Mute " + clock_text(mute.seconds.low, 1) + " to " + clock_text(mute.seconds.high, 1);
        },
        [&](const review::Mute& mute) { session.seek(std::max(mute.seconds.low - session.lead(), 0.0)); });
    if (edits.is_empty()) text("None yet.", colors::dim);
}

}  // namespace

void draw_review_panel(Workspace& workspace) {
    Session& session = workspace.session;
    const Reviewer& reviewer = *session.reviewer();
    draw_analysis_state(session);
    draw_file_state(session);

    const bool hides = session.traits().hides();
    if (reviewer.analysis_task()) {
        heading("Check");
        const int64_t unseen = reviewer.unseen();
        text(fmt::format("{} of {} unseen", unseen, counted(std::ssize(reviewer.moments()), "doubt")),
             unseen > 0 ? colors::outline : colors::text);
        action_button(
            workspace, "Next doubt (N)", "Next doubtful moment",
            "Goes to where a track starts, ends or may have changed hands. Hold O to see the original.");
    }
    heading("Correct");
    wrapped_text(hides ? "Click a person to keep them visible. Drag a box over a miss. Right-click for more."
                       : "Right-click a person to split or join their track.",
                 colors::dim);
    const ReviewTools& tools = workspace.review_tools;
    if (hides)
        action_button(workspace, "Add a fixed mask (X)", "Add a fixed mask",
                      "Hides one place in every frame.");
    action_button(workspace, tools.mute_from ? "Mute up to here (M)" : "Mute from here (M)",
                  "Mute from or to here", "Silences the sound between two frames.");
    action_button(workspace, "Export... (Ctrl+E)", "Export...", "Writes the video with the edits applied.");

    heading("Edits");
    if (reviewer.store() != nullptr)
        tooltip("They are saved as you make them, in " + reviewer.store()->path().string());
    ImGui::BeginDisabled(!reviewer.can_edit());
    draw_edits(workspace);
    ImGui::EndDisabled();
}

}  // namespace framelane::gui
