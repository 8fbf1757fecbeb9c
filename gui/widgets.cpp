#include "gui/widgets.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace framelane::gui {
namespace {

void draw_icon(Icon icon, ImVec2 centre, ImU32 color) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float unit = em(0.3F), line = em(0.085F);
    const auto at = [&](float x, float y) { return ImVec2(centre.x + x * unit, centre.y + y * unit); };
    const auto bar = [&](float left, float right) {
        list.AddRectFilled(snapped(at(left, 0).x, at(0, -1).y), snapped(at(right, 0).x, at(0, 1).y), color);
    };
    switch (icon) {
        case Icon::play: list.AddTriangleFilled(at(-0.7F, -1.1F), at(1.1F, 0), at(-0.7F, 1.1F), color); break;
        case Icon::pause:
            bar(-0.9F, -0.25F);
            bar(0.25F, 0.9F);
            break;
        case Icon::step_back:
            bar(-1, -0.6F);
            list.AddTriangleFilled(at(0.9F, -1), at(0.9F, 1), at(-0.6F, 0), color);
            break;
        case Icon::step_forward:
            bar(0.6F, 1);
            list.AddTriangleFilled(at(-0.9F, -1), at(0.6F, 0), at(-0.9F, 1), color);
            break;
        case Icon::loop:
            list.AddRect(at(-1.3F, -0.75F), at(1.3F, 0.75F), color, 0.75F * unit, 0, line);
            list.AddTriangleFilled(at(-0.3F, -1.3F), at(0.6F, -0.7F), at(-0.3F, -0.1F), color);
            break;
        case Icon::eye:
            for (const float lid : {-1.7F, 1.7F})
                list.AddBezierQuadratic(at(-1.4F, 0), at(0, lid), at(1.4F, 0), color, line);
            list.AddCircleFilled(at(0.1F, 0.1F), 0.45F * unit, color);
            break;
        case Icon::remove:
            for (const float y : {-0.8F, 0.8F}) list.AddLine(at(-0.8F, y), at(0.8F, -y), color, line);
            break;
        case Icon::sound:
        case Icon::silence:
            list.AddRectFilled(at(-1.4F, -0.45F), at(-0.6F, 0.45F), color);
            list.AddTriangleFilled(at(0.1F, -1.2F), at(0.1F, 1.2F), at(-1.2F, 0), color);
            if (icon == Icon::sound) {
                list.PathArcTo(at(0.1F, 0), unit, -0.9F, 0.9F);
                list.PathStroke(color, 0, line);
            } else {
                for (const float y : {-0.5F, 0.5F}) list.AddLine(at(0.5F, y), at(1.5F, -y), color, line);
            }
            break;
        case Icon::reset:
            list.PathArcTo(centre, 0.9F * unit, -2.2F, 2.6F);
            list.PathStroke(color, 0, line);
            list.AddTriangleFilled(at(-1, -1.3F), at(0, -0.3F), at(-1.2F, -0.1F), color);
            break;
    }
}

bool continues_letter(char byte) {
    return (byte & 0xc0) == 0x80;
}

}  // namespace

bool icon_button(const char* id, Icon icon, std::string_view help, bool lit, bool flat) {
    const float side = ImGui::GetFrameHeight();
    ImGui::PushID(id);
    ImGui::PushStyleColor(ImGuiCol_Button, flat ? 0 : ImGui::GetColorU32(ImGuiCol_Button));
    const bool clicked = ImGui::Button("##icon", {side, side});
    ImGui::PopStyleColor();
    ImGui::PopID();
    const ImVec2 corner = ImGui::GetItemRectMin();
    const ImU32 plain =
        ImGui::GetColorU32(flat && !ImGui::IsItemHovered() ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    draw_icon(icon, {corner.x + side / 2, corner.y + side / 2},
              lit ? ImGui::GetColorU32(colors::accent) : plain);
    tooltip(help);
    return clicked;
}

void tooltip(std::string_view text) {
    if (text.empty() || !ImGui::IsItemHovered() || ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(22));
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void text(std::string_view line, ImU32 color) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(line.data(), line.data() + line.size());
    ImGui::PopStyleColor();
}

void wrapped_text(std::string_view lines, ImU32 color) {
    ImGui::PushTextWrapPos(0);
    text(lines, color);
    ImGui::PopTextWrapPos();
}

void centre_on_item(const std::string& words) {
    const ImVec2 corner = ImGui::GetItemRectMin();
    const ImVec2 room = ImGui::GetItemRectSize();
    const ImVec2 size = ImGui::CalcTextSize(words.c_str());
    ImGui::GetWindowDrawList()->AddText(
        snapped(corner.x + (room.x - size.x) / 2, corner.y + (room.y - size.y) / 2), colors::text,
        words.c_str());
}

void heading(std::string_view line) {
    ImGui::Dummy({0, em(0.25F)});
    text(line, colors::accent);
}

void figure(std::string_view name, std::string_view value, std::string_view help) {
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    text(name, colors::dim);
    tooltip(help);
    ImGui::SameLine();
    const std::string shown = shortened(std::string(value), ImGui::GetContentRegionAvail().x);
    ImGui::SetCursorPosX(right - ImGui::CalcTextSize(shown.c_str()).x);
    text(shown);
    tooltip(shown == value ? help : value);
}

std::string counted(int64_t count, std::string_view noun, std::string_view plural) {
    if (count != 1 && !plural.empty()) return fmt::format("{} {}", count, plural);
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string milliseconds_text(double milliseconds) {
    return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : milliseconds < 100 ? 1 : 0);
}

std::string shortened(std::string line, float width) {
    if (ImGui::CalcTextSize(line.c_str()).x <= width) return line;
    for (size_t kept = std::min<size_t>(line.size(), 300); kept > 1; --kept) {
        size_t head = kept / 3, tail = line.size() - (kept - head);
        while (head > 0 && continues_letter(line[head])) --head;
        while (tail < line.size() && continues_letter(line[tail])) ++tail;
        std::string cut = line.substr(0, head) + "..." + line.substr(tail);
        if (ImGui::CalcTextSize(cut.c_str()).x <= width) return cut;
    }
    return "...";
}

bool edit_text(const char* id, const char* hint, std::string& value, ImGuiInputTextFlags flags) {
    value.resize(value.size() + 4096);
    const bool result = ImGui::InputTextWithHint(id, hint, value.data(), value.size(), flags);
    value.resize(value.find('\0'));
    return result;
}

}  // namespace framelane::gui
