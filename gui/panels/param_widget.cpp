#include "gui/panels/param_widget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "gui/widgets.hpp"
#include "kernels/error.hpp"

namespace framelane::gui {
namespace {

constexpr const char* hidden_label = "##value";

std::optional<Value> draw_slider(const Param& param, double number) {
    const double span = param.slider.high - param.slider.low;
    const int places = param.kind == ParamKind::integer || span >= 100 ? 0 : span >= 2 ? 2 : 3;
    const std::string format = fmt::format("%.{}f", places);
    // Typing, after a click with Ctrl, can go beyond the slider's ends.
    if (!ImGui::SliderScalar(hidden_label, ImGuiDataType_Double, &number, &param.slider.low,
                             &param.slider.high, format.c_str()))
        return std::nullopt;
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

ParamWish draw_param(const Param& param, Value& value) {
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
