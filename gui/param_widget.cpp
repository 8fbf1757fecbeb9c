#include "gui/param_widget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "gui/theme.hpp"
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

std::optional<Value> draw_choice(const Param& param, const std::string& current) {
    if (!ImGui::BeginCombo(hidden_label, current.c_str())) return std::nullopt;
    std::optional<Value> chosen;
    for (const std::string_view choice : param.choices)
        if (ImGui::Selectable(std::string(choice).c_str(), choice == current)) chosen = std::string(choice);
    ImGui::EndCombo();
    return chosen;
}

std::optional<Value> draw_text(std::string text) {
    text.resize(text.size() + 4096);
    if (!ImGui::InputText(hidden_label, text.data(), text.size(), ImGuiInputTextFlags_EnterReturnsTrue))
        return std::nullopt;
    return text.substr(0, text.find('\0'));
}

std::optional<Value> draw_widget(const Param& param, const Value& value) {
    switch (param.kind) {
        case ParamKind::flag:
            if (bool flag = std::get<bool>(value); ImGui::Checkbox(hidden_label, &flag)) return flag;
            return std::nullopt;
        case ParamKind::integer:
        case ParamKind::number: return draw_slider(param, std::get<double>(value));
        case ParamKind::choice: return draw_choice(param, std::get<std::string>(value));
        default: return draw_text(to_text(value));
    }
}

}  // namespace

bool draw_param(const Param& param, Value& value) {
    const std::string name(param.name);
    ImGui::PushID(name.c_str());
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(name.c_str());
    tooltip(fmt::format("{}\n\n{}; {} by default.", param.help, param.range_text(),
                        to_text(param.default_value)));
    ImGui::SameLine(em(6.5F));
    ImGui::SetNextItemWidth(-1);

    const Value before = value;
    try {
        if (const auto edited = draw_widget(param, value)) value = param.accept(*edited);
    } catch (const UsageError&) {
        ImGui::OpenPopup("refused");
    }
    if (ImGui::BeginPopup("refused")) {
        ImGui::Text("%s takes %s", name.c_str(), param.range_text().c_str());
        ImGui::EndPopup();
    }
    ImGui::PopID();
    return value != before;
}

void tooltip(std::string_view text) {
    if (!ImGui::IsItemHovered()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(22));
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

}  // namespace framelane::gui
