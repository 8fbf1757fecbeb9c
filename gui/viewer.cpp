#include "gui/viewer.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <malloc.h>

#include <utility>

#include "gui/actions.hpp"
#include "gui/panels/code_panel.hpp"
#include "gui/panels/panels.hpp"
#include "gui/panels/timeline_lanes.hpp"
#include "gui/probe.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

/// The picture, and the panels around it.
void lay_out_picture(Workspace& workspace, float top, float height) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const auto side = [&](float share, float least, float most) {
        return workspace.shows_panels ? std::round(std::clamp(share * screen.x, em(least), em(most))) : 0;
    };
    const float left = side(0.2F, 16, 20),
                right = workspace.editor.document ? side(0.42F, 20, 40) : side(0.16F, 13.5F, 17);
    ReviewTools& tools = workspace.review_tools;
    tools.is_active &= workspace.session.is_reviewable();
    const bool has_strip =
        tools.is_active && workspace.shows_panels && workspace.session.reviewer()->analysis_task();
    const float strip = has_strip ? std::round(em(5.2F)) : 0;

    fixed_panel("picture", {left, top}, {screen.x - left - right, height - strip}, colors::canvas, [&] {
        (workspace.session.shown() != nullptr ? draw_picture_panel : draw_start_panel)(workspace);
        workspace.session.notices.draw();
    });
    if (has_strip)
        fixed_panel("people", {left, top + height - strip}, {screen.x - left - right, strip}, colors::panel,
                    [&] { draw_people_strip(workspace); });
    if (workspace.shows_panels) {
        fixed_panel("chain", {0, top}, {left, height}, colors::panel,
                    [&] { draw_settings_panel(workspace); });
        // The editor takes the inspector's side, and leaves it room for what a kernel measures.
        const float editor = workspace.editor.document ? std::round(0.66F * height) : 0;
        if (editor > 0)
            fixed_panel("code", {screen.x - right, top}, {right, editor}, colors::panel,
                        [&] { draw_code_panel(workspace); });
        fixed_panel("inspector", {screen.x - right, top + editor}, {right, height - editor}, colors::panel,
                    [&] { draw_inspector_panel(workspace); });
    }
}

void lay_out(Workspace& workspace) {
    const float top = draw_menu_bar(workspace);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float timeline = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y +
                           lanes_height(workspace.session) + waveform_height(workspace.session);
    const float height = screen.y - top - timeline;
    workspace.portraits.make_room();
    workspace.gallery.is_open &= Gallery::can_show(workspace.session);
    if (workspace.gallery.is_open)
        fixed_panel("gallery", {0, top}, {screen.x, height}, colors::canvas,
                    [&] { workspace.gallery.draw(workspace.session, workspace.portraits); });
    else
        lay_out_picture(workspace, top, height);
    fixed_panel("timeline", {0, top + height}, {screen.x, timeline}, colors::panel,
                [&] { draw_timeline_panel(workspace); });
    workspace.chooser.draw(workspace.window.pressed().key == GLFW_KEY_ESCAPE);
    draw_code_question(workspace);
    draw_help(workspace);
}

std::string title_of(const Session& session) {
    const std::string mark = session.document.is_modified() ? "*" : "";
    if (session.shown() == nullptr) return mark + "Framelane";
    if (!session.camera().empty()) return fmt::format("{}{} - Framelane", mark, session.camera());
    const std::string& name = session.status().info->name;
    const bool is_still = session.controls.paused && !session.status().busy;
    return fmt::format(
        "{}{}{} - Framelane", mark,
        session.status().info->repeatable ? std::filesystem::path(name).filename().string() : name,
        is_still ? fmt::format(" (paused at frame {})", session.shown()->frame.source().index) : "");
}

void note_what_is_seen(Workspace& workspace) {
    const Session& session = workspace.session;
    const Player::Status& status = session.status();
    const bool has_arrived =
        !status.busy && status.is_replayed && session.position() == status.shown->frame.source().index;
    if (!workspace.review_tools.is_active || !session.controls.paused || !has_arrived) return;
    StopList& stops = session.reviewer()->stops();
    const review::Stop* stop = stops.at(session.position());
    if (stop == nullptr || std::ranges::count(stop->doubts, session.position(), &review::Doubt::frame) == 0 ||
        !stops.seen.insert(session.position()).second)
        return;
    Window::wake();  // The count on the screen is one too high.
}

void present(Workspace& workspace, const ShownFrame& shown) {
    workspace.picture.present(shown.rgba);
    if (shown.before) workspace.before.present(shown.before->rgba);
    if (shown.hog) workspace.hog.present(shown.hog->rgba);
}

}  // namespace

void run_viewer(ViewerSettings settings, const Backend& backend, const Log& log,
                const std::stop_token& stop) {
    Window window;
    run_workspace(window, std::move(settings), backend, log, stop);
}

void run_workspace(Window& window, ViewerSettings settings, const Backend& backend, const Log& log,
                   const std::stop_token& stop) {
    // Left to itself, the allocator lets each of the many threads that come and go keep tens of megabytes.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    Workspace workspace(window, std::move(settings), backend, log);
    Session& session = workspace.session;
    workspace.offers.look();
    std::shared_ptr<const ShownFrame> presented;
    while (!window.should_close() && !workspace.wants_wall && !stop.stop_requested()) {
        const bool woken =
            workspace.window.wait_for_events(code_files(session.document.chain).empty() ? 0.1 : 0.03);
        if (!session.refresh() && !woken) continue;

        const bool is_new = std::exchange(presented, session.status().shown) != session.status().shown;
        if (is_new) present(workspace, *presented);
        workspace.window.begin_frame();
        for (const std::string& path : workspace.window.take_dropped_files())
            session.attempt([&] { session.open_any(path); });
        perform_shortcut(workspace);
        session.shows_original = workspace.window.is_held(GLFW_KEY_O);
        lay_out(workspace);
        note_what_is_seen(workspace);
        session.apply(ImGui::IsMouseDown(ImGuiMouseButton_Left));
        workspace.window.end_frame();
        session.speed.note_drawn(session.status(), is_new);
        workspace.window.set_title(title_of(session));
        probe::publish(workspace.window);
    }
}

}  // namespace framelane::gui
