#include <GLFW/glfw3.h>

#include <utility>

#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

/// Those whose name begins so come first, then those that are known by that word, and last those that only
/// mention it.
std::vector<const StageType*> stages_matching(std::string_view typed) {
    enum class Rank : uint8_t { begins, contains, synonym, mentioned, unrelated };
    const std::string wanted = lowercase(trimmed(typed));
    const auto rank = [&](const StageType* type) {
        const auto has = [](const std::string& words, const std::string& part) {
            return words.find(part) != std::string::npos;
        };
        if (type->name.starts_with(wanted)) return Rank::begins;
        if (has(std::string(type->name), wanted)) return Rank::contains;
        if (has(' ' + std::string(type->synonyms), ' ' + wanted)) return Rank::synonym;
        return has(lowercase(std::string(type->group) + ' ' + std::string(type->help)), wanted)
                   ? Rank::mentioned
                   : Rank::unrelated;
    };
    std::vector<const StageType*> found(stage_types().begin(), stage_types().end());
    std::erase_if(found, [&](const StageType* type) { return rank(type) == Rank::unrelated; });
    std::ranges::stable_sort(found, {}, rank);
    return found;
}

const StageType* draw_matches(std::span<const StageType* const> matches, int chosen, bool follows_keys,
                              bool has_groups) {
    const StageType* clicked = nullptr;
    std::string_view group;
    for (int i = 0; i < std::ssize(matches); ++i) {
        const StageType& type = *matches[i];
        if (has_groups && std::exchange(group, type.group) != type.group) heading(group);
        if (ImGui::Selectable(std::string(type.name).c_str(), i == chosen)) clicked = &type;
        if (i == chosen && follows_keys) ImGui::SetScrollHereY();
        tooltip(type.help);
        ImGui::SameLine(em(5.5F));
        std::string summary(type.help.substr(0, std::min(type.help.find(". "), type.help.size() - 1)));
        while (ImGui::CalcTextSize(summary.c_str()).x > ImGui::GetContentRegionAvail().x &&
               summary.find(' ') != std::string::npos)
            summary.replace(summary.rfind(' '), std::string::npos, "...");
        text(summary, colors::dim);
    }
    if (matches.empty()) text("No stage matches.", colors::dim);
    return clicked;
}

}  // namespace

void add_stage(Workspace& workspace, const StageType& type) {
    Session& session = workspace.session;
    Chain chain = session.document.chain;
    std::string& shown = session.controls.inspection.stage_id;
    const auto after = std::ranges::find(chain, shown, &StageSettings::id);
    const auto detector =
        std::ranges::find_if(chain, [](const StageSettings& stage) { return stage.type->detects; });
    const bool helps_detector =
        after == chain.end() && type.prepares_picture && detector != chain.end() && !type.deinterlacing;
    const auto usual = after == chain.end() ? after : after + 1;
    const auto place = chain.emplace(type.deinterlacing ? chain.begin()
                                     : helps_detector   ? detector
                                                        : usual,
                                     type);
    assign_ids(chain);
    if (helps_detector)
        session.notices.log().note(place->id + " goes before " + place[1].id +
                                   ", which now sees its picture. Drag it down to change only the video.");
    workspace.stage_picker.added = place->id;
    if (!shown.empty()) shown = place->id;
    if (type.shape != Shape::none) session.drawing = place->id;
    session.document.chain = std::move(chain);
}

void draw_stage_picker(Workspace& workspace) {
    StagePicker& picker = workspace.stage_picker;
    if (std::exchange(picker.wants_to_open, false)) {
        picker = {};
        ImGui::OpenPopup("stages");
    }
    ImGui::SetNextWindowPos(ImGui::GetCursorScreenPos());
    ImGui::SetNextWindowSize({em(40), std::min(em(28), ImGui::GetWindowHeight() - em(4))});
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetColorU32(ImGuiCol_SliderGrab, 0.6F));
    if (ImGui::BeginPopup("stages")) {
        if (!ImGui::IsAnyItemActive() && !ImGui::IsMouseClicked(ImGuiMouseButton_Left))
            ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(-1);
        const bool typed = edit_text("##search", "Search", picker.search);
        const std::vector<const StageType*> matches = stages_matching(picker.search);
        const int key = workspace.window.pressed().key, move = key == GLFW_KEY_DOWN ? 1
                                                               : key == GLFW_KEY_UP ? -1
                                                                                    : 0;
        picker.chosen =
            typed ? 0 : std::max(std::min(picker.chosen + move, static_cast<int>(matches.size()) - 1), 0);

        ImGui::BeginChild("matches");
        const StageType* wanted =
            draw_matches(matches, picker.chosen, typed || move != 0, picker.search.empty());
        ImGui::EndChild();
        if ((key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER) && !matches.empty())
            wanted = matches[picker.chosen];
        if (wanted != nullptr) workspace.session.attempt([&] { add_stage(workspace, *wanted); });
        if (wanted != nullptr) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    ImGui::PopStyleColor();
}

}  // namespace framelane::gui
