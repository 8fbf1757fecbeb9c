#pragma once

#include <imgui.h>

namespace framelane::gui {

namespace colors {

constexpr ImU32 canvas = IM_COL32(16, 18, 22, 255), panel = IM_COL32(29, 32, 38, 255);
constexpr ImU32 detection = IM_COL32(64, 224, 120, 255), on_detection = IM_COL32(8, 24, 16, 255);
constexpr ImU32 problem = IM_COL32(255, 140, 120, 255), accent = IM_COL32(120, 176, 240, 255);
constexpr ImU32 dim = IM_COL32(150, 157, 170, 255);
constexpr ImU32 outline = IM_COL32(255, 208, 72, 255), shade = IM_COL32(12, 14, 18, 240);
constexpr ImU32 wrong = IM_COL32(255, 84, 84, 255), missed = IM_COL32(96, 176, 255, 255);
constexpr ImU32 ignored = IM_COL32(170, 170, 170, 255), text = IM_COL32(226, 229, 235, 255);

constexpr ImU32 dismissed = IM_COL32(112, 118, 130, 255);
constexpr ImU32 kept = IM_COL32(255, 255, 255, 255), drawn = IM_COL32(255, 120, 200, 255);

constexpr ImU32 faded(ImU32 color, ImU32 alpha) {
    return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

}  // namespace colors

/// `content_scale` is how much larger the desktop wants everything. `pixels_per_unit` is the part of that
/// which the window system applies by itself, as Wayland does and X11 does not.
void apply_theme(float content_scale, float pixels_per_unit);

/// Its letters are all equally wide.
inline ImFont* code_font() {
    return ImGui::GetIO().Fonts->Fonts.back();
}

/// A length in multiples of the font's size, which follows the content scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

}  // namespace framelane::gui
