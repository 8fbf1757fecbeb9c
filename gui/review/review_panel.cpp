#include <fmt/format.h>

#include "gui/actions.hpp"
#include "gui/panels/panels.hpp"
#include "gui/probe.hpp"
#include "gui/widgets.hpp"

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

void draw_stops(Workspace& workspace) {
    Session& session = workspace.session;
    StopList& stops = session.reviewer()->stops();
    heading("Check");
    const int64_t unseen = stops.unseen();
    text(stops.all().empty()
             ? "No stops, but watch it once."
             : fmt::format("{} of {} unseen", unseen, counted(std::ssize(stops.all()), "stop")),
         unseen > 0 ? colors::outline : colors::text);
    action_button(
        workspace, "Next stop (N)", "Next stop",
        "Plays up to two seconds in which somebody may have been missed. Hold O to see the original.");
    ImGui::Checkbox("Riskiest first", &stops.riskiest_first);
    probe::name_item({"review", "riskiest"});
    tooltip("Lost boxes come first, and then the ends of long tracks of large faces.");
}

}  // namespace

void draw_review_panel(Workspace& workspace) {
    Session& session = workspace.session;
    const Reviewer& reviewer = *session.reviewer();
    draw_analysis_state(session);
    draw_file_state(session);

    const bool hides = session.traits().hides();
    if (reviewer.analysis_task()) draw_stops(workspace);
    heading("Correct");
    wrapped_text(hides ? "Click a person to keep them visible. Drag a box over a miss. Right-click for more."
                       : "Right-click a person to dismiss, split or join their track.",
                 colors::dim);
    if (reviewer.analysis_task())
        action_button(workspace, "All tracks (T)", "All tracks",
                      "Shows everybody, to keep or dismiss many at once.");
    if (hides)
        action_button(workspace, "Add a fixed mask (X)", "Add a fixed mask",
                      "Hides one place in every frame.");
    action_button(workspace, "Export... (Ctrl+E)", "Export...", "Writes the video with the edits applied.");

    heading("Edits");
    if (reviewer.store() != nullptr)
        tooltip("They are saved as you make them, in " + reviewer.store()->path().string());
    ImGui::BeginDisabled(!reviewer.can_edit());
    workspace.edit_list.draw(session, workspace.review_tools);
    ImGui::EndDisabled();
}

}  // namespace framelane::gui
