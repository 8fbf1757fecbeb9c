#include "gui/actions.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>
#include <imgui_internal.h>

#include "gui/panels/code_panel.hpp"
#include "gui/panels/export_dialog.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/settings/command_text.hpp"

namespace framelane::gui {
namespace {

using Extensions = std::vector<std::string_view>;
constexpr int control = GLFW_MOD_CONTROL, shift = GLFW_MOD_SHIFT;

bool has_frame(const Workspace& w) {
    return w.session.shown() != nullptr;
}
bool can_seek(const Workspace& w) {
    return w.session.is_seekable();
}

std::string output_name(const Workspace& w, std::string_view ending) {
    const bool is_file = w.session.status().info && w.session.status().info->repeatable;
    const std::string stem = std::filesystem::path(w.session.input().name).stem();
    return fmt::format("{}-{}", is_file && stem.find('%') == std::string::npos ? stem : "framelane", ending);
}

void ask_input(Workspace& w) {
    w.chooser.ask({"Open", "Open", "A video, a still, a sequence such as %06d.jpg, a URL or camera:0",
                   usual_extensions(), "", [&w](const std::string& name) {
                       classify(InputSettings{.name = name});
                       w.session.open(name);
                   }});
}

void ask_labels(Workspace& w) {
    w.chooser.ask({"Load labels",
                   "Load",
                   "MOT rows: frame,id,left,top,width,height,conf",
                   {".txt", ".csv", ".jsonl"},
                   "",
                   [&w](const std::string& name) { w.session.load_labels(name); }});
}

void ask_preset_to_load(Workspace& w) {
    w.chooser.ask({"Load a preset",
                   "Load",
                   "Undo brings the present chain back.",
                   {".toml"},
                   "",
                   [&w](const std::string& name) { w.session.load_preset(name); }});
}

void ask_preset_to_save(Workspace& w) {
    const std::filesystem::path& file = w.session.document.file();
    w.chooser.ask({"Save the chain",
                   "Save",
                   "Run it with: framelane process INPUT --preset FILE",
                   {".toml"},
                   file.empty() ? "chain.toml" : file.string(),
                   [&w](const std::string& name) { w.session.save_preset(name); }});
}

bool is_from_wall(const Workspace& w) {
    return !w.session.camera().empty();
}

void save(Workspace& w) {
    if (is_from_wall(w)) return w.session.save_to_wall();
    if (w.session.document.file().empty()) return ask_preset_to_save(w);
    w.session.save_preset(w.session.document.file());
}

void ask_snapshot(Workspace& w) {
    w.chooser.ask({"Save a snapshot",
                   "Save",
                   ".png or .jpg for the picture, or .jsonl, .csv or .txt for its results",
                   {".png", ".jpg", ".jsonl", ".csv", ".txt"},
                   output_name(w, fmt::format("{}.png", w.session.shown()->frame.source().index)),
                   [&w](const std::string& name) { w.session.snapshot(name); }});
}

Extensions whole_run_extensions() {
    return {".mp4", ".mkv", ".mov", ".webm", ".avi", ".jsonl", ".csv", ".txt"};
}
constexpr const char* whole_run_hint = ".mp4, .mkv or .webm for video, or .jsonl, .csv or .txt for results";

void toggle_recording(Workspace& w) {
    if (w.session.status().recording) return w.session.player()->stop_recording();
    w.chooser.ask({"Record what is shown", "Record", whole_run_hint, whole_run_extensions(),
                   output_name(w, "recording.mp4"),
                   [&w](const std::string& name) { w.session.record(name); }});
}

void toggle_streaming(Workspace& w) {
    if (w.session.status().recording) return w.session.player()->stop_recording();
    w.chooser.ask({.title = "Stream the chain's picture",
                   .verb = "Stream",
                   .hint = "An rtsp://, rtmp://, srt:// or udp:// address. The stream has no sound.",
                   .take = [&w](const std::string& address) { w.session.stream(address); }});
}

void ask_export_file(Workspace& w) {
    ask_export(w, {"Export", "Export", whole_run_hint, whole_run_extensions(),
                   output_name(w, w.session.traits().hides() ? "redacted.mp4" : "export.mp4")});
}

void copy_command(Workspace& w) {
    const std::string command = command_text(w.session.as_run());
    ImGui::SetClipboardText(command.c_str());
    w.session.notices.log().note("Copied: " + command);
}

bool can_correct(const Workspace& w) {
    return w.session.is_reviewable() && w.session.reviewer()->can_edit();
}
bool has_stops(const Workspace& w) {
    return has_frame(w) && !w.session.reviewer()->stops().all().empty();
}
bool can_judge(const Workspace& w) {
    return w.gallery.is_open && w.gallery.has_selection() && can_correct(w);
}

void bring_review_forward(Workspace& w) {
    w.wants_review = w.review_tools.is_active = true;
    w.gallery.is_open = false;
}

void visit(Workspace& w, const review::Stop* stop) {
    bring_review_forward(w);
    if (stop != nullptr) w.session.visit(*stop);
}

void toggle_gallery(Workspace& w) {
    w.gallery.is_open = !w.gallery.is_open;
    w.session.controls.paused |= w.gallery.is_open;
}

/// Returns whether one was open. Dialogs close themselves, as they have something to forget.
bool close_menus() {
    const auto& open = ImGui::GetCurrentContext()->OpenPopupStack;
    if (open.empty()) return false;
    const ImGuiWindow* top = open.back().Window;
    if (top != nullptr && (top->Flags & ImGuiWindowFlags_Modal) == 0)
        ImGui::ClosePopupToLevel(open.Size - 1, true);
    return true;
}

void escape(Workspace& w) {
    if (close_menus() || ImGui::GetIO().WantTextInput) return;
    if (w.gallery.is_open) return w.gallery.escape();
    w.session.drawing.clear();
    if (w.session.reviewer() != nullptr && w.session.reviewer()->is_following())
        w.session.reviewer()->stop_following();
    else
        w.review_tools.cancel();
}

template <int Seconds>
void skip(Workspace& w) {
    w.session.seek(std::max(w.session.shown()->frame.source().time + Seconds, 0.0));
}

void change_speed(Workspace& w, double factor) {
    w.session.controls.speed = std::clamp(w.session.controls.speed * factor, 0.125, 8.0);
}

template <class T>
void toggle(T& value, T on, T off) {
    value = value == on ? off : on;
}

std::vector<Action> make_actions() {
    return {
        {"File", "Open...", {GLFW_KEY_O, control}, ask_input},
        {"File", "Save the chain", {GLFW_KEY_S, control}, save},
        {"File", "Save the chain as...", {GLFW_KEY_S, control | shift}, ask_preset_to_save},
        {"File", "Load labels...", {}, ask_labels, has_frame},
        {"File", "Save a snapshot...", {GLFW_KEY_P, control}, ask_snapshot, has_frame},
        {"File",
         "Record...",
         {GLFW_KEY_R, control},
         toggle_recording,
         has_frame,
         [](const Workspace& w) { return w.session.status().recording && !w.session.status().streaming; }},
        {"File",
         "Stream...",
         {GLFW_KEY_R, control | shift},
         toggle_streaming,
         has_frame,
         [](const Workspace& w) { return w.session.status().streaming; }},
        {"File",
         "Export...",
         {GLFW_KEY_E, control},
         ask_export_file,
         [](const Workspace& w) {
             return has_frame(w) && w.session.status().info->repeatable && !w.session.export_run();
         }},
        {"File", "Copy the command", {GLFW_KEY_C, control}, copy_command},
        {"File",
         "Back to the wall",
         {GLFW_KEY_W, control},
         [](Workspace& w) { w.wants_wall = true; },
         is_from_wall},
        {"File", "Quit", {GLFW_KEY_Q, control}, [](Workspace& w) { w.window.close(); }},

        {"Edit",
         "Add a stage...",
         {GLFW_KEY_A},
         [](Workspace& w) { w.stage_picker.wants_to_open = w.shows_panels = true; },
         [](const Workspace& w) { return !w.gallery.is_open; }},
        {"Edit", "New kernel...", {GLFW_KEY_K, control}, [](Workspace& w) { ask_new_kernel(w); }},
        {"Edit",
         "Undo",
         {GLFW_KEY_Z, control},
         [](Workspace& w) { w.session.document.undo(); },
         [](const Workspace& w) { return w.session.document.can_undo(); },
         nullptr,
         true},
        {"Edit",
         "Redo",
         {GLFW_KEY_Z, control | shift},
         [](Workspace& w) { w.session.document.redo(); },
         [](const Workspace& w) { return w.session.document.can_redo(); },
         nullptr,
         true},

        {"Presets", "Load...", {GLFW_KEY_L, control}, ask_preset_to_load},
        {"Presets", "Save as...", {}, ask_preset_to_save},

        {"Review",
         "Next stop",
         {GLFW_KEY_N},
         [](Workspace& w) { visit(w, w.session.reviewer()->stops().after(w.session.position())); },
         has_stops},
        {"Review",
         "Previous stop",
         {GLFW_KEY_N, shift},
         [](Workspace& w) { visit(w, w.session.reviewer()->stops().before(w.session.position())); },
         has_stops},
        {"Review",
         "Play this stop again",
         {GLFW_KEY_R},
         [](Workspace& w) { visit(w, w.session.reviewer()->stops().at(w.session.position())); },
         has_stops},
        {"Review",
         "All tracks",
         {GLFW_KEY_T},
         toggle_gallery,
         [](const Workspace& w) { return Gallery::can_show(w.session); },
         [](const Workspace& w) { return w.gallery.is_open; }},
        {"Review",
         "Select all tracks",
         {GLFW_KEY_A, control},
         [](Workspace& w) { w.gallery.select_all(); },
         [](const Workspace& w) { return w.gallery.is_open; }},
        {"Review",
         "Keep the selected tracks",
         {GLFW_KEY_K},
         [](Workspace& w) { w.gallery.judge(w.session, review::Verdict::keep); },
         [](const Workspace& w) { return can_judge(w) && w.session.traits().hides(); }},
        {"Review",
         "Dismiss the selected tracks",
         {GLFW_KEY_DELETE},
         [](Workspace& w) { w.gallery.judge(w.session, review::Verdict::dismiss); },
         can_judge},
        {"Review",
         "Add a fixed mask",
         {GLFW_KEY_X},
         [](Workspace& w) {
             bring_review_forward(w);
             w.review_tools.draws_mask = true;
         },
         [](const Workspace& w) { return can_correct(w) && w.session.traits().hides(); }},
        {"Review",
         "Mute from or to here",
         {GLFW_KEY_M},
         [](Workspace& w) {
             bring_review_forward(w);
             w.review_tools.toggle_mute(w.session, w.waveform.bleeps);
         },
         [](const Workspace& w) { return can_correct(w) && can_seek(w); }},
        {"Review",
         "Remove the chosen box",
         {GLFW_KEY_DELETE},
         [](Workspace& w) { w.review_tools.remove_selection(w.session); },
         [](const Workspace& w) {
             return !w.gallery.is_open && can_correct(w) && w.review_tools.has_selection(w.session);
         }},

        {"Play",
         "Play or pause",
         {GLFW_KEY_SPACE},
         [](Workspace& w) { w.session.toggle_pause(); },
         has_frame},
        {"Play",
         "Next frame",
         {GLFW_KEY_RIGHT},
         [](Workspace& w) { w.session.step(1); },
         has_frame,
         nullptr,
         true},
        {"Play",
         "Previous frame",
         {GLFW_KEY_LEFT},
         [](Workspace& w) { w.session.step(-1); },
         has_frame,
         nullptr,
         true},
        {"Play", "Forward 5 s", {GLFW_KEY_RIGHT, shift}, skip<5>, can_seek, nullptr, true},
        {"Play", "Back 5 s", {GLFW_KEY_LEFT, shift}, skip<-5>, can_seek, nullptr, true},
        {"Play", "First frame", {GLFW_KEY_HOME}, [](Workspace& w) { w.session.seek(0); }, can_seek},
        {"Play",
         "Last frame",
         {GLFW_KEY_END},
         [](Workspace& w) {
             w.session.controls.paused = true;
             w.session.seek(1e9);
         },
         can_seek},
        {"Play", "Faster", {GLFW_KEY_UP}, [](Workspace& w) { change_speed(w, 2); }},
        {"Play", "Slower", {GLFW_KEY_DOWN}, [](Workspace& w) { change_speed(w, 0.5); }},
        {"Play",
         "Loop",
         {GLFW_KEY_L},
         [](Workspace& w) { w.session.controls.loop ^= true; },
         nullptr,
         [](const Workspace& w) { return w.session.controls.loop; }},
        {"Play",
         "Sound",
         {GLFW_KEY_S},
         [](Workspace& w) { w.session.is_silent ^= true; },
         nullptr,
         [](const Workspace& w) { return !w.session.is_silent; }},

        {"View",
         "Fit the window",
         {GLFW_KEY_F},
         [](Workspace& w) { w.viewpoint = {.split = w.viewpoint.split}; }},
        {"View",
         "Actual size",
         {GLFW_KEY_1},
         [](Workspace& w) { w.viewpoint.wants_actual_size = true; },
         has_frame},
        {"View",
         "Before and after",
         {GLFW_KEY_B},
         [](Workspace& w) { w.session.controls.inspection.with_before ^= true; },
         nullptr,
         [](const Workspace& w) { return w.session.controls.inspection.with_before; }},
        {"View",
         "Detections and shapes",
         {GLFW_KEY_D},
         [](Workspace& w) { w.session.overlays.annotations ^= true; },
         nullptr,
         [](const Workspace& w) { return w.session.overlays.annotations; }},
        {"View",
         "Score heat map",
         {GLFW_KEY_H},
         [](Workspace& w) { toggle(w.session.controls.inspection.hog, HogView::heat_map, HogView::none); },
         nullptr,
         [](const Workspace& w) { return w.session.controls.inspection.hog == HogView::heat_map; }},
        {"View",
         "Orientation glyphs",
         {GLFW_KEY_G},
         [](Workspace& w) { toggle(w.session.controls.inspection.hog, HogView::glyphs, HogView::none); },
         nullptr,
         [](const Workspace& w) { return w.session.controls.inspection.hog == HogView::glyphs; }},
        {"View",
         "Side panels",
         {GLFW_KEY_P},
         [](Workspace& w) { w.shows_panels ^= true; },
         nullptr,
         [](const Workspace& w) { return w.shows_panels; }},

        {"Help", "Keys and mouse", {GLFW_KEY_F1}, [](Workspace& w) { w.wants_help = true; }},
    };
}

std::string key_text(int key) {
    switch (key) {
        case 0: return "";
        case GLFW_KEY_SPACE: return "Space";
        case GLFW_KEY_LEFT: return "Left";
        case GLFW_KEY_RIGHT: return "Right";
        case GLFW_KEY_UP: return "Up";
        case GLFW_KEY_DOWN: return "Down";
        case GLFW_KEY_HOME: return "Home";
        case GLFW_KEY_END: return "End";
        case GLFW_KEY_DELETE: return "Delete";
        case GLFW_KEY_F1: return "F1";
        default: return {static_cast<char>(key)};
    }
}

}  // namespace

std::span<const Action> actions() {
    static const std::vector<Action> all = make_actions();
    return all;
}

void perform(const Action& action, Workspace& workspace) {
    if (action.can_run(workspace)) workspace.session.attempt([&] { action.run(workspace); });
}

const Action& find_action(std::string_view name) {
    const auto found = std::ranges::find(actions(), name, &Action::name);
    if (found == actions().end()) throw std::logic_error(fmt::format("no action is named {}", name));
    return *found;
}

void perform(std::string_view name, Workspace& workspace) {
    perform(find_action(name), workspace);
}

void perform_shortcut(Workspace& workspace) {
    Chord chord = workspace.window.pressed();
    if (chord.key == GLFW_KEY_ESCAPE) return escape(workspace);
    if (chord == Chord{} || ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
        return;
    if (chord == Chord{GLFW_KEY_Y, control}) chord = {GLFW_KEY_Z, control | shift};
    for (const Action& action : actions())
        if (action.chord == chord && (action.repeats || !workspace.window.is_repeat()))
            perform(action, workspace);
}

std::string chord_text(Chord chord) {
    return fmt::format("{}{}{}", (chord.modifiers & control) != 0 ? "Ctrl+" : "",
                       (chord.modifiers & shift) != 0 ? "Shift+" : "", key_text(chord.key));
}

}  // namespace framelane::gui
