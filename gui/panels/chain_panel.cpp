#include <fmt/format.h>

#include "gui/actions.hpp"
#include "gui/panels/code_panel.hpp"
#include "gui/panels/panels.hpp"
#include "gui/panels/param_widget.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

/// A change to the list itself, made once it has been drawn.
using Rearrangement = std::function<void(Chain&)>;

Rearrangement moving(size_t from, size_t to) {
    return [=](Chain& chain) {
        if (std::max(from, to) >= chain.size()) return;
        const StageSettings stage = chain[from];
        chain.erase(chain.begin() + from);
        chain.insert(chain.begin() + to, stage);
    };
}

void draw_dragging(const StageSettings& stage, size_t index, Rearrangement& change) {
    if (ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload("stage", &index, sizeof(index));
        text(stage.id);
        ImGui::EndDragDropSource();
    }
    if (!ImGui::BeginDragDropTarget()) return;
    if (const ImGuiPayload* payload = ImGui::AcceptDragDropPayload("stage"); payload != nullptr)
        change = moving(*static_cast<const size_t*>(payload->Data), index);
    ImGui::EndDragDropTarget();
}

void draw_stage_menu(Chain& chain, size_t index, Rearrangement& change) {
    if (!ImGui::BeginPopupContextItem("menu")) return;
    if (ImGui::MenuItem("Move up", nullptr, false, index > 0)) change = moving(index, index - 1);
    if (ImGui::MenuItem("Move down", nullptr, false, index + 1 < chain.size()))
        change = moving(index, index + 1);
    if (ImGui::MenuItem("Reset all values")) {
        StageSettings& stage = chain[index];
        // A kernel keeps its code.
        for (size_t i = stage.type->for_code != nullptr ? 1 : 0; i < stage.values.size(); ++i)
            stage.values[i] = stage.params()[i].default_value;
    }
    ImGui::EndPopup();
}

/// At the left of the last item.
void draw_fold_mark(bool is_folded) {
    const ImVec2 corner = ImGui::GetItemRectMin();
    const auto at = [&](float along, float across) {
        const ImVec2 centre{corner.x + em(0.6F), corner.y + ImGui::GetFrameHeight() / 2};
        return is_folded ? ImVec2(centre.x + em(along), centre.y + em(across))
                         : ImVec2(centre.x - em(across), centre.y + em(along));
    };
    ImGui::GetWindowDrawList()->AddTriangleFilled(at(-0.15F, -0.24F), at(0.2F, 0), at(-0.15F, 0.24F),
                                                  colors::dim);
}

/// Whether it is meant to help a detector, but comes after all of them.
bool comes_too_late(const Chain& chain, size_t index) {
    const auto detects = [](const StageSettings& stage) { return stage.enabled && stage.type->detects; };
    return chain[index].enabled && chain[index].type->prepares_picture &&
           std::any_of(chain.begin(), chain.begin() + index, detects) &&
           std::none_of(chain.begin() + index, chain.end(), detects);
}

/// Returns whether the stage is unfolded.
bool draw_stage_name(Session& session, size_t index, Rearrangement& change) {
    StageSettings& stage = session.document.chain[index];
    const float side = ImGui::GetFrameHeight();
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID key = ImGui::GetID("folded");
    const bool folded = storage.GetBool(key);

    ImGui::PushStyleVar(ImGuiStyleVar_ButtonTextAlign, {0, 0.5F});
    ImGui::PushStyleColor(ImGuiCol_Text, stage.enabled ? colors::text : colors::dim);
    const std::string label = "    " + stage.id + "###name";
    if (ImGui::Button(label.c_str(), {ImGui::GetContentRegionAvail().x - 2 * side, 0}))
        storage.SetBool(key, !folded);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar();
    if (!stage.values.empty()) draw_fold_mark(folded);

    const auto& times = session.speed.reading().stage_times;
    if (const auto time = std::ranges::find(times, stage.id, &StageTime::stage_id);
        time != times.end() && stage.enabled) {
        const bool is_replayed = session.status().is_replayed && review::is_replayed(stage) &&
                                 index < session.traits().analysed_length;
        const std::string spent = is_replayed ? "analysed" : milliseconds_text(time->milliseconds);
        const ImVec2 padding = ImGui::GetStyle().FramePadding;
        ImGui::GetWindowDrawList()->AddText(
            {ImGui::GetItemRectMax().x - ImGui::CalcTextSize(spent.c_str()).x - padding.x,
             ImGui::GetItemRectMin().y + padding.y},
            colors::dim, spent.c_str());
    }
    draw_dragging(stage, index, change);
    draw_stage_menu(session.document.chain, index, change);
    tooltip(fmt::format("{}\n\nClick to fold it, or drag to reorder.", stage.type->help));
    return !folded;
}

/// It shows as it is in effect, and stays unset until it is clicked.
void draw_low_latency_flag(const Session& session, StageSettings& stage, size_t index) {
    const bool is_live = session.status().info && session.status().info->live;
    const Value shown = is_live ? with_low_latency({stage}).front().values[index] : stage.values[index];
    Value value = shown;
    draw_param(stage.id, stage.params()[index], value);
    if (value != shown) stage.set(stage.params()[index].name, value);
}

void draw_values(Workspace& workspace, StageSettings& stage) {
    Session& session = workspace.session;
    for (size_t i = 0; i < stage.values.size(); ++i) {
        const Param& param = stage.params()[i];
        if (param.is_on_for_low_latency) {
            draw_low_latency_flag(session, stage, i);
            continue;
        }
        Value value = stage.values[i];
        const ParamWish wish = draw_param(stage.id, param, value);
        if (value != stage.values[i]) session.attempt([&] { stage.set(param.name, value); });
        if (wish != ParamWish::file) continue;
        workspace.chooser.ask(
            {fmt::format("Choose the {} of {}", param.name, stage.id),
             "Choose",
             std::string(param.help),
             {".onnx", ".json", ".xml", ".yml", ".yaml", ".txt", ".csv", ".jsonl", ".cube", ".cu"},
             "",
             [&session, id = stage.id, name = param.name](const std::string& path) {
                 for (StageSettings& candidate : session.document.chain)
                     if (candidate.id == id) candidate.set(name, path);
             }});
    }
    if (const std::string file = stage.code_file(); !file.empty()) {
        if (ImGui::Button("Edit the code", {-1, 0})) session.attempt([&] { edit_code(workspace, file); });
    } else if (stage.type->for_code != nullptr && ImGui::Button("Edit a copy...", {-1, 0})) {
        ask_new_kernel(workspace, stage.id);
    }
    if (stage.type->shape == Shape::none || !stage.enabled) return;
    const bool is_drawing = session.drawing == stage.id;
    if (ImGui::Button(is_drawing ? "Finish drawing" : "Draw on the picture", {-1, 0}))
        session.drawing = is_drawing ? "" : stage.id;
}

void draw_stage(Workspace& workspace, size_t index, Rearrangement& change) {
    Session& session = workspace.session;
    StageSettings& stage = session.document.chain[index];
    ImGui::Checkbox("##enabled", &stage.enabled);
    tooltip("Runs this stage, or passes it by.");
    ImGui::SameLine(0, em(0.25F));
    const bool unfolded = draw_stage_name(session, index, change);

    std::string& shown = session.controls.inspection.stage_id;
    ImGui::SameLine(0, 0);
    if (icon_button("show", Icon::eye, "Shows this stage's output instead of the chain's.", shown == stage.id,
                    true))
        shown = shown == stage.id ? "" : stage.id;
    ImGui::SameLine(0, 0);
    if (icon_button("remove", Icon::remove, "Removes this stage.", false, true))
        change = [index](Chain& chain) { chain.erase(chain.begin() + index); };
    if (unfolded) draw_values(workspace, stage);
    if (unfolded && comes_too_late(session.document.chain, index))
        wrapped_text("After the detector, it changes the picture but not what is found.", colors::dim);
    ImGui::Dummy({0, em(0.2F)});
    if (std::string& added = workspace.stage_picker.added; added == stage.id) {
        ImGui::SetScrollHereY(1);
        added.clear();
    }
}

}  // namespace

void draw_chain_panel(Workspace& workspace) {
    Session& session = workspace.session;
    if (ImGui::Button("Add a stage", {-1, 0})) perform("Add a stage...", workspace);
    draw_stage_picker(workspace);

    // It stands below the list, or a slider would move from under the pointer when its value is refused.
    const std::string& problem = session.status().problem;
    const std::string note =
        problem.empty() || workspace.editor.document ? "" : problem + "\nThe picture is not from this chain.";
    const float note_height =
        note.empty() ? 0
                     : ImGui::CalcTextSize(note.c_str(), nullptr, false, ImGui::GetContentRegionAvail().x).y +
                           em(0.5F);
    ImGui::Spacing();
    ImGui::BeginChild("list", {0, -note_height});
    Rearrangement change;
    for (size_t i = 0; i < session.document.chain.size(); ++i) {
        ImGui::PushID(session.document.chain[i].id.c_str());
        draw_stage(workspace, i, change);
        ImGui::PopID();
    }
    if (session.document.chain.empty())
        wrapped_text("The chain is empty, so the input is shown as it is.", colors::dim);
    ImGui::EndChild();
    if (!note.empty()) wrapped_text(note, colors::problem);
    if (change) change(session.document.chain);
}

}  // namespace framelane::gui
