#include "gui/panels/code_panel.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui_internal.h>

#include <utility>

#include "gui/panels/panels.hpp"
#include "gui/probe.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/draft.hpp"
#include "pipeline/code/program.hpp"

namespace framelane::gui {
namespace {

void draw_example_choice(int& example) {
    ImGui::AlignTextToFramePadding();
    text("Start from", colors::dim);
    for (int i = 0; i < std::ssize(code::examples); ++i) {
        ImGui::SameLine();
        ImGui::RadioButton(std::string(code::examples.at(i)).c_str(), &example, i);
    }
}

void make_kernel(Workspace& workspace, const std::string& stage_id, const std::string& file) {
    replace_file(
        file, code::read_kernel(code::kernel_file(std::string(code::examples.at(workspace.editor.example)))));
    Chain& chain = workspace.session.document.chain;
    if (stage_id.empty()) add_stage(workspace, find_stage_type("kernel"));
    const auto stage = std::ranges::find(chain, stage_id.empty() ? workspace.stage_picker.added : stage_id,
                                         &StageSettings::id);
    if (stage != chain.end()) stage->set("file", file);
    edit_code(workspace, file);
}

/// Beside the text box that has just been drawn. `marked` is the line that the compiler objects to.
void draw_line_numbers(const std::string& code, float left, int marked) {
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    const ImVector<ImGuiWindow*>& children = ImGui::GetCurrentWindow()->DC.ChildWindows;
    const float top =
        low.y + ImGui::GetStyle().FramePadding.y - (children.empty() ? 0 : children.back()->Scroll.y);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect({left, low.y}, high, true);
    for (int line = 1, count = 1 + static_cast<int>(std::ranges::count(code, '\n')); line <= count; ++line)
        list.AddText({left, top + em(static_cast<float>(line - 1))},
                     line == marked ? colors::wrong : colors::dim, fmt::format("{:3}", line).c_str());
    list.PopClipRect();
}

/// Compilers write `file:12:` or `file(12)`. It is 0 if the message names no line of that file.
int line_named_in(const std::string& message, const std::string& file) {
    const size_t at = message.find(file);
    if (at == std::string::npos || at + file.size() + 1 >= message.size()) return 0;
    return static_cast<int>(std::strtol(&message[at + file.size() + 1], nullptr, 10));
}

void save_code(Workspace& workspace) {
    CodeEditor& editor = workspace.editor;
    editor.problem.clear();
    try {
        editor.document.value().save();
        const std::string file = editor.document->file();
        workspace.session.document.amend(SavedCode{file, &find_stage_type("kernel").for_code(file)});
    } catch (const Error& error) {
        editor.problem = error.what();
    }
}

/// Returns whether the editor is to be closed.
bool draw_code_header(Workspace& workspace, CodeDocument& document) {
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    ImGui::AlignTextToFramePadding();
    text((document.is_modified() ? "*" : "") + shortened(document.file().filename(), right - em(13)));
    tooltip(document.file().string());
    ImGui::SameLine(right - em(10));
    if (ImGui::Button("Save", {em(3.8F), 0})) save_code(workspace);
    tooltip("Saves the file, and applies it to the picture (Ctrl+S).");
    ImGui::SameLine();
    if (ImGui::Button("Revert", {em(3.8F), 0})) document.revert();
    tooltip("Goes back to what the file holds.");
    ImGui::SameLine(right - ImGui::GetFrameHeight());
    const bool closes =
        icon_button("close", Icon::remove, "Closes the editor. What is unsaved is kept.", false, true);
    if (document.is_outdated())
        wrapped_text("Another program has changed the file. Saving replaces that, and Revert shows it.",
                     colors::problem);
    return closes;
}

}  // namespace

void ask_new_kernel(Workspace& workspace, const std::string& stage_id) {
    const Chain& chain = workspace.session.document.chain;
    if (const auto stage = std::ranges::find(chain, stage_id, &StageSettings::id); stage != chain.end())
        workspace.editor.example =
            static_cast<int>(std::ranges::find(code::examples, std::get<std::string>(stage->values.front())) -
                             code::examples.begin());
    workspace.chooser.ask(
        {.title = "New kernel",
         .verb = "Create",
         .hint = "Saving the file applies it, here or from any other editor.",
         .extensions = {".cu"},
         .suggested_name = "kernel.cu",
         .take = [&workspace, stage_id](const std::string& file) { make_kernel(workspace, stage_id, file); },
         .draw_options = [&workspace] { draw_example_choice(workspace.editor.example); },
         .option_rows = 1});
}

void edit_code(Workspace& workspace, const std::string& file) {
    workspace.editor = {
        .document = CodeDocument(file), .example = workspace.editor.example, .wants_focus = true};
    workspace.shows_panels = true;
}

void draw_code_panel(Workspace& workspace) {
    CodeEditor& editor = workspace.editor;
    CodeDocument& document = editor.document.value();
    bool closes = false;
    workspace.session.attempt([&] {
        if (!document.refresh()) return;
        editor.problem.clear();
        // While it is being typed in, the box keeps a text of its own.
        if (ImGui::GetActiveID() == ImGui::GetID("##code")) ImGui::ClearActiveID();
    });
    workspace.session.attempt([&] { closes = draw_code_header(workspace, document); });

    std::string problem = editor.problem.empty() ? workspace.session.status().problem : editor.problem;
    const int marked = line_named_in(problem, document.file());
    if (const size_t at = problem.find(document.file()); at != std::string::npos)
        problem.replace(0, at + document.file().string().size(), document.file().filename());
    if (!problem.empty()) problem += "\nThe picture is from the last code that ran.";

    ImGui::PushFont(code_font());
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float note_height =
        problem.empty() ? 0 : ImGui::CalcTextSize(problem.c_str(), nullptr, false, room.x).y + em(0.8F);
    const float left = ImGui::GetCursorScreenPos().x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::CalcTextSize("000 ").x);
    if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup) && std::exchange(editor.wants_focus, false))
        ImGui::SetKeyboardFocusHere();
    std::string typed = document.text();
    typed.resize(typed.size() + (1 << 16));
    ImGui::PushStyleColor(ImGuiCol_FrameBg, colors::canvas);
    const bool is_changed = ImGui::InputTextMultiline(
        "##code", typed.data(), typed.size(), {-1, room.y - note_height}, ImGuiInputTextFlags_AllowTabInput);
    ImGui::PopStyleColor();
    probe::name_item({"code", "text"});
    // Esc leaves the box, and would also take back all that was typed.
    const bool is_active = ImGui::GetActiveID() == ImGui::GetID("##code");
    if (is_changed && is_active)
        workspace.session.attempt([&] { document.edit(typed.substr(0, typed.find('\0'))); });
    draw_line_numbers(document.text(), left, marked);
    if (!problem.empty()) {
        wrapped_text(problem, colors::problem);
        probe::name_item({"code", "problem"});
    }
    ImGui::PopFont();

    // Keys reach the box a frame or two after the window has seen them.
    editor.wants_save |= is_active && workspace.window.pressed() == Chord{GLFW_KEY_S, GLFW_MOD_CONTROL};
    if (editor.wants_save && is_changed) Window::wake();
    if (!is_changed && std::exchange(editor.wants_save, false)) save_code(workspace);
    if (closes) editor.document.reset();
}

void draw_code_question(Workspace& workspace) {
    CodeApproval& approval = workspace.session.approval;
    constexpr const char* title = "Run this code?";
    if (!approval.question().empty() && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(em(44), screen.x), std::min(em(30), screen.y)});
    if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return;
    wrapped_text(
        "The preset names code, which can do whatever you can on this computer. Run it only if you trust it.",
        colors::text);
    ImGui::BeginChild("code", {0, -ImGui::GetFrameHeightWithSpacing()});
    for (const auto& [file, code] : approval.question()) {
        wrapped_text(file, colors::accent);
        ImGui::PushFont(code_font());
        wrapped_text(code, colors::text);
        ImGui::PopFont();
    }
    ImGui::EndChild();
    const bool approves = ImGui::Button("Run it", {em(8), 0});
    probe::name_item({"approval", "run"});
    ImGui::SameLine();
    const bool declines =
        ImGui::Button("Cancel", {em(8), 0}) || workspace.window.pressed().key == GLFW_KEY_ESCAPE;
    if (approves || declines) workspace.session.attempt([&] { approval.answer(approves); });
    if (approval.question().empty()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace framelane::gui
