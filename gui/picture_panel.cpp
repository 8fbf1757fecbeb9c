#include "gui/picture_panel.hpp"

#include <fmt/core.h>

#include "gui/theme.hpp"

namespace framelane::gui {
namespace {

ImVec2 point(double x, double y) {
    return {static_cast<float>(std::round(x)), static_cast<float>(std::round(y))};
}

void draw_detection(ImDrawList& list, const Box& box, double score) {
    const ImVec2 corner = point(box.x, box.y);
    list.AddRect(corner, point(box.right(), box.bottom()), colors::detection, 0, 0, em(0.11F));
    const std::string text = fmt::format("{:.2f}", score);
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    list.AddRectFilled({corner.x, corner.y - size.y}, {corner.x + size.x + em(0.4F), corner.y},
                       colors::detection);
    list.AddText({corner.x + em(0.2F), corner.y - size.y}, colors::on_detection, text.c_str());
}

}  // namespace

void draw_picture_panel(const Frame& frame, unsigned texture) {
    const ImVec2 origin = ImGui::GetWindowPos(), room = ImGui::GetWindowSize();
    const Box picture = box_of(frame.size());
    const double zoom = std::min(room.x / picture.width, room.y / picture.height);
    const Mapping to_screen{zoom, zoom, origin.x + (room.x - zoom * picture.width) / 2,
                            origin.y + (room.y - zoom * picture.height) / 2};

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const Box shown = to_screen.to_source(picture);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an ImTextureID is a pointer or an integer, by version.
    list.AddImage((ImTextureID)uintptr_t{texture}, point(shown.x, shown.y),
                  point(shown.right(), shown.bottom()));

    const std::optional<Mapping>& mapping = frame.mapping();
    if (!mapping) return;
    constexpr size_t most_boxes = 1000;  // More would hide the picture, and overflow ImGui's 16-bit indices.
    for (size_t i = std::min(frame.detections.size(), most_boxes); i-- > 0;)
        draw_detection(list, to_screen.to_source(mapping->to_picture(frame.detections[i].box)),
                       frame.detections[i].score);
}

}  // namespace framelane::gui
