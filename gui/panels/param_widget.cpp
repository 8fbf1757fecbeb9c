#include "gui/panels/param_widget.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "gui/probe.hpp"
#include "gui/widgets.hpp"
#include "kernels/error.hpp"

namespace framelane::gui {
namespace {

constexpr const char* hidden_label = "##value";

std::string value_text(const Param& param, double number, int places) {
    if (number == 0 && !param.zero.empty()) return std::string(param.zero);
    // Whose pixels they are is in the tooltip.
    const std::string_view unit = param.unit.ends_with("px") ? "px" : param.unit;
    return fmt::format("{:.{}f}{}{}", number, places, unit.empty() ? "" : " ", unit);
}

std::optional<Value> draw_slider(const Param& param, double number) {
    const double span = param.slider.high - param.slider.low;
    const int places = param.kind == ParamKind::integer || span >= 100 ? 0 : span >= 2 ? 2 : 3;
    const std::string format = fmt::format("%.{}f", places);
    const float width = ImGui::CalcItemWidth();
    const bool is_typed_in = ImGui::TempInputIsActive(ImGui::GetID(hidden_label));

    // A bar behind the value takes the place of a handle, which would cover it.
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const auto share = static_cast<float>(std::clamp((number - param.slider.low) / span, 0.0, 1.0));
    const auto draw_bar = [&](float length, ImU32 color) {
        ImGui::GetWindowDrawList()->AddRectFilled(corner,
                                                  {corner.x + length, corner.y + ImGui::GetFrameHeight()},
                                                  color, ImGui::GetStyle().FrameRounding);
    };
    draw_bar(width, ImGui::GetColorU32(ImGuiCol_FrameBg));
    if (!is_typed_in && share > 0) draw_bar(share * width, ImGui::GetColorU32(ImGuiCol_SliderGrab, 0.55F));
    constexpr std::array unseen{ImGuiCol_FrameBg,    ImGuiCol_FrameBgHovered,   ImGuiCol_FrameBgActive,
                                ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_Text};
    if (!is_typed_in)
        for (const ImGuiCol role : unseen) ImGui::PushStyleColor(role, IM_COL32_BLACK_TRANS);
    // Typing, after a click with Ctrl, can go beyond the slider's ends.
    const bool is_changed = ImGui::SliderScalar(hidden_label, ImGuiDataType_Double, &number,
                                                &param.slider.low, &param.slider.high, format.c_str());
    if (!is_typed_in) {
        ImGui::PopStyleColor(unseen.size());
        centre_on_item(value_text(param, number, places));
    }
    if (!is_changed) return std::nullopt;
    return std::clamp(param.kind == ParamKind::integer ? std::round(number) : number, param.limits.low,
                      param.limits.high);
}

std::optional<Value> draw_choice(const Param& param, const std::string& current, ParamWish& wish) {
    const std::string shown =
        param.is_path(current) ? std::filesystem::path(current).filename().string() : current;
    if (!ImGui::BeginCombo(hidden_label, shown.c_str())) return std::nullopt;
    std::optional<Value> chosen;
    for (const std::string_view choice : param.choices)
        if (ImGui::Selectable(std::string(choice).c_str(), choice == current)) chosen = std::string(choice);
    if (param.kind == ParamKind::file && ImGui::Selectable("A file...")) wish = ParamWish::file;
    ImGui::EndCombo();
    return chosen;
}

/// Half a list is seldom valid, so it counts only once Enter is pressed.
std::optional<Value> draw_list(const char* hint, std::string list) {
    if (!edit_text(hidden_label, hint, list, ImGuiInputTextFlags_EnterReturnsTrue)) return std::nullopt;
    return list;
}

std::optional<Value> draw_widget(const Param& param, const Value& value, ParamWish& wish) {
    switch (param.kind) {
        case ParamKind::flag:
            if (bool flag = std::get<bool>(value); ImGui::Checkbox(hidden_label, &flag)) return flag;
            return std::nullopt;
        case ParamKind::integer:
        case ParamKind::number: return draw_slider(param, std::get<double>(value));
        case ParamKind::list: return draw_list("Numbers, then Enter", to_text(value));
        case ParamKind::names: return draw_list("Names, then Enter", to_text(value));
        default: return draw_choice(param, std::get<std::string>(value), wish);
    }
}

}  // namespace

ParamWish draw_param(std::string_view stage_id, const Param& param, Value& value) {
    const std::string name(param.name);
    const float side = ImGui::GetFrameHeight(),
                right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    ImGui::PushID(name.c_str());
    ImGui::AlignTextToFramePadding();
    text(name, value == param.default_value ? colors::dim : colors::text);
    tooltip(fmt::format("{}\n\nTakes {}.", param.help, param.range_text()));
    ImGui::SameLine(std::max(ImGui::CalcTextSize("appearance").x, ImGui::CalcTextSize(name.c_str()).x) +
                    em(0.9F));
    ImGui::SetNextItemWidth(-side);

    ParamWish wish = ParamWish::none;
    try {
        if (const auto edited = draw_widget(param, value, wish)) value = param.accept(*edited);
    } catch (const UsageError&) {
        ImGui::OpenPopup("refused");
    }
    probe::name_item({"chain", stage_id, param.name});
    if (value != param.default_value) {
        ImGui::SameLine(right - side);
        if (icon_button("reset", Icon::reset,
                        fmt::format("Back to the default, {}", to_text(param.default_value)), false, true))
            value = param.default_value;
    }
    if (ImGui::BeginPopup("refused")) {
        text(fmt::format("{} takes {}", name, param.range_text()), colors::problem);
        ImGui::EndPopup();
    }
    ImGui::PopID();
    return wish;
}

}  // namespace framelane::gui
