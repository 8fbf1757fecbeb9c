// The left side. A chain that hides or counts has a few plain choices before its stages.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "gui/choices.hpp"
#include "gui/panels/panels.hpp"
#include "gui/probe.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

bool option(const char* name, bool is_chosen, std::string_view help = {}) {
    const bool is_clicked = ImGui::RadioButton(name, is_chosen);
    probe::name_item({"choices", name});
    tooltip(help);
    return is_clicked && !is_chosen;
}

void draw_download_offer(Session& session) {
    if (Download* download = session.download(); download != nullptr) {
        wrapped_text(download->progress(), colors::accent);
        if (ImGui::Button("Cancel the download", {-1, 0})) download->stop();
    } else if (!session.missing().empty()) {
        wrapped_text(fmt::format("This chain needs {}.", fmt::join(session.missing(), " and ")),
                     colors::accent);
        if (ImGui::Button("Download", {-1, 0})) session.fetch_missing();
        tooltip(
            "Once, into your data folder. ONNX Runtime for a GPU takes 2 to 3 GB, with NVIDIA's libraries.");
    }
}

void draw_hiding_choices(Session& session, const std::optional<Choice>& choice) {
    heading("How");
    StageSettings& redact = session.document.chain[session.traits().last_hiding];
    constexpr std::array modes{std::tuple{"Blur", "blur", ""}, std::tuple{"Pixelate", "pixelate", ""},
                               std::tuple{"Black", "fill", "Only this leaves nothing to recover."}};
    for (const auto& [name, mode, help] : modes)
        if (option(name, std::get<std::string>(redact.value_of("mode")) == mode, help))
            redact.set("mode", std::string(mode));
    if (!choice) return;
    heading("How cautiously");
    constexpr std::array cautions{
        std::tuple{"Only what is clear", Caution::less, "Hides fewer hands and ornaments, and misses more."},
        std::tuple{"As usual", Caution::usual, ""},
        std::tuple{"Whatever might be", Caution::more, "Misses fewer, and hides more that need not be."}};
    for (const auto& [name, caution, help] : cautions)
        if (option(name, choice->caution == caution, help))
            choose(session.document.chain, {choice->subject, caution});
}

void draw_counting_choices(Session& session) {
    for (const StageSettings& stage : session.document.chain) {
        if (!stage.enabled || !stage.type->emits_events) continue;
        const bool is_line = stage.type->shape == Shape::line;
        heading(fmt::format("{} ({})", is_line ? "The line" : "The zone", stage.id));
        ImGui::PushID(stage.id.c_str());
        const bool is_drawing = session.drawing == stage.id;
        if (ImGui::Button(is_drawing ? "Finish drawing" : "Draw it on the picture", {-1, 0}))
            session.drawing = is_drawing ? "" : stage.id;
        ImGui::PopID();
        const auto& totals = session.status().totals;
        if (!totals) continue;
        text("In the whole video", colors::dim);
        for (const Report& report : *totals)
            for (const Field& field : report.fields)
                if (const auto* total = std::get_if<int64_t>(&field.value);
                    total != nullptr && report.stage_id == stage.id)
                    figure(field.name, std::to_string(*total));
    }
}

void draw_choices(Session& session) {
    const bool hides = session.traits().hides();
    const std::optional<Choice> choice = choice_in(session.document.chain);
    heading(hides ? "What to hide" : "What to count");
    for (const Subject& subject : subjects_for(session.document.chain))
        if (option(subject.name, choice && choice->subject == &subject))
            choose(session.document.chain, {&subject, choice ? choice->caution : Caution::usual});
    if (!choice)
        wrapped_text("The chain has detectors of its own. A choice here replaces them.", colors::dim);
    if (hides)
        draw_hiding_choices(session, choice);
    else
        draw_counting_choices(session);
    if (const std::string& problem = session.status().problem; !problem.empty())
        wrapped_text(problem + "\nThe picture is not from this chain.", colors::problem);
}

}  // namespace

void draw_settings_panel(Workspace& workspace) {
    Session& session = workspace.session;
    draw_download_offer(session);
    const bool has_choices = !subjects_for(session.document.chain).empty();
    const bool are_new = !std::exchange(workspace.had_choices, has_choices);
    if (!has_choices) return draw_chain_panel(workspace);
    // Whoever builds a chain of their own stays with it.
    if (are_new) workspace.shows_choices = choice_in(session.document.chain).has_value();
    workspace.shows_choices &= !workspace.stage_picker.wants_to_open;
    const float width = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    for (const auto& [name, shows_choices] : {std::pair{"Choices", true}, {"Whole chain", false}}) {
        const bool is_in_front = workspace.shows_choices == shows_choices;
        ImGui::PushStyleColor(ImGuiCol_Button, is_in_front ? ImGui::GetColorU32(ImGuiCol_TabActive) : 0);
        if (ImGui::Button(name, {width, 0})) workspace.shows_choices = shows_choices;
        ImGui::PopStyleColor();
        probe::name_item({"settings", name});
        if (shows_choices) ImGui::SameLine();
    }
    if (!workspace.shows_choices) return draw_chain_panel(workspace);
    ImGui::BeginChild("choices");
    session.attempt([&] { draw_choices(session); });
    ImGui::EndChild();
}

}  // namespace framelane::gui
