#pragma once

#include "gui/widgets.hpp"
#include "pipeline/frame/mapping.hpp"

namespace framelane::gui {

/// Draws into the current window, in the coordinates of some picture.
struct Canvas {
    /// Its `to_source` gives screen positions.
    Mapping to_screen;
    ImDrawList& list = *ImGui::GetWindowDrawList();

    /// The canvas of the source frame, given the mapping of this one's picture.
    Canvas of_source(const Mapping& mapping) const { return {to_screen.through(mapping.inverse())}; }

    ImVec2 at(Point point) const {
        const Point on_screen = to_screen.to_source(point);
        return snapped(on_screen.x, on_screen.y);
    }
    /// These two are the top left and bottom right on the screen, however the picture is turned.
    ImVec2 low(const Box& box) const {
        const Box on_screen = to_screen.to_source(box);
        return snapped(on_screen.x, on_screen.y);
    }
    ImVec2 high(const Box& box) const {
        const Box on_screen = to_screen.to_source(box);
        return snapped(on_screen.right(), on_screen.bottom());
    }
    Point pointer() const {
        return to_screen.to_picture(Point{ImGui::GetMousePos().x, ImGui::GetMousePos().y});
    }

    void frame(const Box& box, ImU32 color, float thickness) const {
        list.AddRect(low(box), high(box), color, 0, 0, thickness);
    }

    void image(unsigned texture, const Box& box, ImU32 alpha = 255) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an ImTextureID is a pointer or an integer, by version.
        list.AddImageQuad((ImTextureID)uintptr_t{texture}, at({box.x, box.y}), at({box.right(), box.y}),
                          at({box.right(), box.bottom()}), at({box.x, box.bottom()}), {0, 0}, {1, 0}, {1, 1},
                          {0, 1}, colors::faded(IM_COL32_WHITE, alpha));
    }

    /// Stands on `foot`, unless that would put it outside the window.
    void caption(ImVec2 foot, const std::string& words, ImU32 face, ImU32 ink = colors::on_detection) const {
        const ImVec2 size = ImGui::CalcTextSize(words.c_str()), least = ImGui::GetWindowPos();
        const float width = size.x + em(0.4F);
        const ImVec2 corner =
            snapped(std::max(std::min(foot.x, least.x + ImGui::GetWindowWidth() - width), least.x),
                    std::max(foot.y - size.y, least.y));
        list.AddRectFilled(corner, {corner.x + width, corner.y + size.y}, face);
        list.AddText({corner.x + std::round(em(0.2F)), corner.y}, ink, words.c_str());
    }
};

}  // namespace framelane::gui
