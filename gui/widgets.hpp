// Small pieces that several panels use.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "gui/theme.hpp"

namespace framelane::gui {

enum class Icon : uint8_t { play, pause, step_back, step_forward, loop, eye, remove, reset, sound, silence };

/// A square button as high as a frame. A `lit` one shows a state that is on, and a `flat` one has no face.
bool icon_button(const char* id, Icon icon, std::string_view help, bool lit = false, bool flat = false);

/// For the last item, while the pointer rests on it.
void tooltip(std::string_view text);

void text(std::string_view line, ImU32 color = colors::text);
void wrapped_text(std::string_view lines, ImU32 color);
/// Writes over the middle of the last item.
void centre_on_item(const std::string& words);
void heading(std::string_view line);
/// A dim name at the left, and its value at the right.
void figure(std::string_view name, std::string_view value, std::string_view help = {});

/// "1 box" or "2 boxes". Without `plural`, that is `noun` and an s.
std::string counted(int64_t count, std::string_view noun, std::string_view plural = {});
std::string milliseconds_text(double milliseconds);

/// Cut in the middle so that it fits.
std::string shortened(std::string line, float width);

bool edit_text(const char* id, const char* hint, std::string& value, ImGuiInputTextFlags flags = 0);

/// A part of the window that the user can neither move nor scroll.
template <class Draw>
void fixed_panel(const char* name, ImVec2 corner, ImVec2 size, ImU32 color, Draw draw) {
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleColor(ImGuiCol_WindowBg, color);
    const bool is_visible =
        ImGui::Begin(name, nullptr,
                     ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                         ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleColor();
    if (is_visible) draw();
    ImGui::End();
}

inline ImVec2 snapped(double x, double y) {
    return {static_cast<float>(std::round(x)), static_cast<float>(std::round(y))};
}

}  // namespace framelane::gui
