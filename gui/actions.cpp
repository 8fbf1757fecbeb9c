#include "gui/actions.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include "gui/command_text.hpp"
#include "pipeline/input/input_settings.hpp"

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

void save(Workspace& w) {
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

void ask_export(Workspace& w) {
    w.chooser.ask({"Export the whole input", "Export", whole_run_hint, whole_run_extensions(),
                   output_name(w, "export.mp4"),
                   [&w](const std::string& name) { w.session.start_export(name); }});
}

void copy_command(Workspace& w) {
    const std::string command = command_text(w.session.input(), w.session.document.chain);
    ImGui::SetClipboardText(command.c_str());
    w.session.notices.log().note("Copied: " + command);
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
        {"File", "Load labels...", {}, ask_labels, has_frame},
        {"File", "Save a snapshot...", {GLFW_KEY_P, control}, ask_snapshot, has_frame},
        {"File",
         "Record...",
         {GLFW_KEY_R, control},
         toggle_recording,
         has_frame,
         [](const Workspace& w) { return w.session.status().recording; }},
        {"File",
         "Export...",
         {GLFW_KEY_E, control},
         ask_export,
         [](const Workspace& w) {
             return has_frame(w) && w.session.status().info->repeatable && !w.session.export_job();
         }},
        {"File", "Copy the command", {GLFW_KEY_C, control}, copy_command},
        {"File", "Quit", {GLFW_KEY_Q, control}, [](Workspace& w) { w.window.close(); }},

        {"Edit",
         "Add a stage...",
         {GLFW_KEY_A},
         [](Workspace& w) { w.stage_picker.wants_to_open = w.shows_panels = true; }},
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
        {"Presets", "Save", {GLFW_KEY_S, control}, save},
        {"Presets", "Save as...", {GLFW_KEY_S, control | shift}, ask_preset_to_save},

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

void perform(std::string_view name, Workspace& workspace) {
    const auto found = std::ranges::find(actions(), name, &Action::name);
    if (found == actions().end()) throw std::logic_error(fmt::format("no action is named {}", name));
    perform(*found, workspace);
}

void perform_shortcut(Workspace& workspace) {
    Chord chord = workspace.window.pressed();
    if (chord == Chord{} || ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
        return;
    if (chord == Chord{GLFW_KEY_Y, control}) chord = {GLFW_KEY_Z, control | shift};
    if (chord.key == GLFW_KEY_ESCAPE) workspace.session.drawing.clear();
    for (const Action& action : actions())
        if (action.chord == chord && (action.repeats || !workspace.window.is_repeat()))
            perform(action, workspace);
}

std::string chord_text(Chord chord) {
    return fmt::format("{}{}{}", (chord.modifiers & control) != 0 ? "Ctrl+" : "",
                       (chord.modifiers & shift) != 0 ? "Shift+" : "", key_text(chord.key));
}

}  // namespace framelane::gui
