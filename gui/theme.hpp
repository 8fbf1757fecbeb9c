#pragma once

#include <imgui.h>

namespace framelane::gui {

namespace colors {

constexpr ImU32 canvas = IM_COL32(16, 18, 22, 255), panel = IM_COL32(29, 32, 38, 255);
constexpr ImU32 detection = IM_COL32(64, 224, 120, 255), on_detection = IM_COL32(8, 24, 16, 255);
constexpr ImU32 problem = IM_COL32(255, 140, 120, 255);

}  // namespace colors

/// `content_scale` is how much larger the desktop wants everything. `pixels_per_unit` is the part of that
/// which the window system applies by itself, as Wayland does and X11 does not.
void apply_theme(float content_scale, float pixels_per_unit);

/// A length in multiples of the font's size, which follows the content scale.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

}  // namespace framelane::gui
