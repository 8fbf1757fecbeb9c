#include "gui/panels/export_dialog.hpp"

#include <fmt/format.h>

#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

struct ExportForm {
    ExportChoices choices;
    std::string start, end;  ///< As far as they have been typed.
};

void draw_time(const char* name, const char* hint, std::string& typed, double now) {
    ImGui::PushID(name);
    ImGui::AlignTextToFramePadding();
    text(name, colors::dim);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(em(5.5F));
    edit_text("##time", hint, typed);
    tooltip("Seconds, or minutes and seconds such as 1:30");
    ImGui::SameLine(0, em(0.2F));
    // Rounded down, so that the time is still that of this frame.
    if (ImGui::Button("Here")) typed = clock_text(std::floor(now * 1000) / 1000, 3);
    ImGui::SameLine(0, em(1));
    ImGui::PopID();
}

void draw_form(ExportForm& form, const Session& session) {
    ExportChoices& choices = form.choices;
    const double now = session.shown()->frame.source().time;
    draw_time("From", "the start", form.start, now);
    draw_time("to", "the end", form.end, now);
    text("Quality", colors::dim);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    int quality = static_cast<int>(choices.quality);
    if (ImGui::Combo("##quality", &quality, "low\0medium\0high\0best\0lossless\0"))
        choices.keeps_format |= static_cast<Quality>(quality) == Quality::lossless;
    choices.quality = static_cast<Quality>(quality);

    ImGui::Checkbox("Sound", &choices.sound);
    ImGui::SameLine(0, em(1));
    ImGui::Checkbox("Draw boxes and lines", &choices.overlay);
    ImGui::SameLine(0, em(1));
    ImGui::Checkbox("Keep a record", &choices.record);
    tooltip("A file beside the export, with the input's SHA-256, the chain and the edits.");
    ImGui::SameLine(0, em(1));
    ImGui::Checkbox("Keep the format", &choices.keeps_format);
    tooltip("The video gets the input's depth, chroma, pixel shape and HDR. Fewer players take that.");
    if (const int64_t unseen = session.reviewer()->stops().unseen(); unseen > 0 && session.traits().hides()) {
        ImGui::SameLine(0, em(1));
        text(fmt::format("{} unseen", counted(unseen, "stop")), colors::outline);
    }
}

}  // namespace

void ask_export(Workspace& workspace, FileChooser::Request request) {
    Session& session = workspace.session;
    const bool is_redaction = session.traits().hides();
    const auto form = std::make_shared<ExportForm>(
        ExportForm{{.overlay = session.overlays.annotations && !is_redaction, .record = is_redaction}});
    request.option_rows = 2;
    request.draw_options = [form, &session] { draw_form(*form, session); };
    request.take = [form, &session](const std::string& name) {
        ExportChoices choices = form->choices;
        if (!trimmed(form->start).empty()) choices.start = parse_time(trimmed(form->start));
        if (!trimmed(form->end).empty()) choices.end = parse_time(trimmed(form->end));
        session.start_export(name, choices);
    };
    workspace.chooser.ask(std::move(request));
}

}  // namespace framelane::gui
