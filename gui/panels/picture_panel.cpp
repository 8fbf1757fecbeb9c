#include <fmt/format.h>

#include <utility>

#include "gui/panels/overlays.hpp"
#include "gui/panels/panels.hpp"
#include "gui/probe.hpp"

namespace framelane::gui {
namespace {

/// Screen units per pixel at the closest.
double largest_scale() {
    return em(6);
}

Box window_box() {
    return {ImGui::GetWindowPos().x, ImGui::GetWindowPos().y, ImGui::GetWindowWidth(),
            ImGui::GetWindowHeight()};
}

/// Also keeps the viewpoint within the picture.
Canvas canvas_of(Viewpoint& viewpoint, Size size) {
    const Box room = window_box();
    const double fit = std::min(room.width / size.width, room.height / size.height),
                 actual = 1 / ImGui::GetIO().DisplayFramebufferScale.x;
    if (std::exchange(viewpoint.wants_actual_size, false)) viewpoint.zoom = actual / fit;
    viewpoint.zoom =
        std::clamp(viewpoint.zoom, std::min(actual / fit, 1.0), std::max(largest_scale() / fit, 1.0));
    const double scale = fit * viewpoint.zoom;
    const auto offset = [&](double& centre, double room_start, double room_length, int length) {
        const double margin = std::min(room_length / (2 * scale * length), 0.5);
        centre = std::clamp(centre, margin, 1 - margin);
        return std::round(room_start + room_length / 2 - centre * length * scale);
    };
    return {{scale, scale, offset(viewpoint.centre.x, room.x, room.width, size.width),
             offset(viewpoint.centre.y, room.y, room.height, size.height)}};
}

void zoom_at_pointer(Viewpoint& viewpoint, Size size, float clicks) {
    const Point before = canvas_of(viewpoint, size).pointer();
    viewpoint.zoom *= std::pow(1.25, clicks);
    const Point after = canvas_of(viewpoint, size).pointer();
    viewpoint.centre.x += (before.x - after.x) / size.width;
    viewpoint.centre.y += (before.y - after.y) / size.height;
}

void pan(Viewpoint& viewpoint, Size size, double scale) {
    if (ImGui::IsItemActivated()) return;
    viewpoint.centre.x -= ImGui::GetIO().MouseDelta.x / (scale * size.width);
    viewpoint.centre.y -= ImGui::GetIO().MouseDelta.y / (scale * size.height);
}

/// Only where it lies on `frame`.
void draw_layer(const Canvas& source, const Frame& frame, const Presenter& presenter, const Layer& layer,
                ImU32 alpha) {
    const Canvas shown{source.to_screen.through(*frame.mapping())},
        own{source.to_screen.through(layer.mapping)};
    source.list.PushClipRect(shown.low(box_of(frame.size())), shown.high(box_of(frame.size())), true);
    own.image(presenter.texture(), box_of(layer.rgba.size), alpha);
    source.list.PopClipRect();
}

/// Returns whether it is using the mouse.
bool draw_split(Workspace& workspace, const Canvas& source, const Layer& before) {
    const Box room = window_box();
    Viewpoint& viewpoint = workspace.viewpoint;
    const auto divider = [&] { return snapped(room.x + viewpoint.split * room.width, room.centre().y); };
    const bool is_near = ImGui::IsItemHovered() && std::abs(ImGui::GetMousePos().x - divider().x) < em(0.7F);
    viewpoint.holds_split =
        ImGui::IsItemActivated() ? is_near : viewpoint.holds_split && ImGui::IsItemActive();
    if (viewpoint.holds_split)
        viewpoint.split = std::clamp((ImGui::GetMousePos().x - room.x) / room.width, 0.01, 0.99);
    if (is_near || viewpoint.holds_split) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);

    const ImVec2 grip = divider(), top = snapped(grip.x, room.y), bottom = snapped(grip.x, room.bottom());
    source.list.PushClipRect(snapped(room.x, room.y), bottom, true);
    workspace.before.set_blocky(source.to_screen.through(before.mapping).row_height() >= 3);
    draw_layer(source, workspace.session.shown()->view, workspace.before, before, 255);
    source.list.PopClipRect();
    source.list.AddLine(top, bottom, colors::text);
    source.list.AddCircleFilled(grip, em(0.45F), colors::text);
    source.caption({top.x - ImGui::CalcTextSize("Before").x - em(0.7F), top.y + em(1.3F)}, "Before",
                   colors::shade, colors::text);
    source.caption({top.x + em(0.3F), top.y + em(1.3F)}, "After", colors::shade, colors::text);
    return viewpoint.holds_split;
}

std::string pixel_text(Rgba pixel, bool is_gray, char separator) {
    return is_gray ? fmt::format("{}", pixel.r)
                   : fmt::format("{0}{3}{1}{3}{2}", pixel.r, pixel.g, pixel.b, separator);
}

/// Writes each pixel's values on it, where they fit.
void draw_pixel_values(const Workspace& workspace, const ShownFrame& shown, const Canvas& canvas) {
    if (canvas.to_screen.scale_x < em(shown.view.is_gray() ? 1.8F : 3.3F)) return;
    Box room = window_box();
    if (const double hidden = shown.before ? workspace.viewpoint.split * room.width : 0; hidden > 0) {
        room.x += hidden;
        room.width -= hidden;
    }
    const Rect visible = intersection(canvas.to_screen.to_picture(room).enclosing(), shown.rgba.size);
    if (visible.empty()) return;
    const Picture pixels = workspace.picture.read(shown.rgba.crop(visible));
    canvas.list.PushClipRect(snapped(room.x, room.y), snapped(room.right(), room.bottom()), true);
    for (int y = 0; y < visible.height; ++y)
        for (int x = 0; x < visible.width; ++x) {
            const Rgba pixel = pixels.as<Rgba>()(x, y);
            const std::string values = pixel_text(pixel, shown.view.is_gray(), '\n');
            const ImVec2 centre = canvas.at({visible.x + x + 0.5, visible.y + y + 0.5}),
                         size = ImGui::CalcTextSize(values.c_str());
            canvas.list.AddText(snapped(centre.x - size.x / 2, centre.y - size.y / 2),
                                pixel.r + 2 * pixel.g > 384 ? IM_COL32_BLACK : IM_COL32_WHITE,
                                values.c_str());
        }
    canvas.list.PopClipRect();
}

void draw_readout(const Workspace& workspace, const ShownFrame& shown, const Canvas& canvas,
                  bool is_hovered) {
    const Box room = window_box();
    std::string words =
        fmt::format("{:.0f}%", 100 * canvas.to_screen.scale_x * ImGui::GetIO().DisplayFramebufferScale.x);
    const Point pointer = is_hovered ? canvas.pointer() : Point{-1, -1};
    const Rect pixel{static_cast<int>(std::floor(pointer.x)), static_cast<int>(std::floor(pointer.y)), 1, 1};
    const bool is_over_before =
        shown.before && ImGui::GetMousePos().x < room.x + workspace.viewpoint.split * room.width;
    if (!intersection(pixel, shown.rgba.size).empty() && !is_over_before) {
        const Point place = shown.view.mapping().value_or(Mapping{}).to_source(pointer);
        words += fmt::format("    x {:.0f}, y {:.0f}    {} {}", std::floor(place.x), std::floor(place.y),
                             shown.view.is_gray() ? "gray" : "RGB",
                             pixel_text(workspace.picture.read(shown.rgba.crop(pixel)).as<Rgba>()(0, 0),
                                        shown.view.is_gray(), ' '));
    }
    const Inspection& inspection = workspace.session.controls.inspection;
    if (!inspection.stage_id.empty()) words += "    after " + inspection.stage_id;
    canvas.caption(snapped(room.x + em(0.4F), room.bottom() - em(0.4F)), words, colors::shade, colors::dim);
}

}  // namespace

void draw_picture_panel(Workspace& workspace) {
    Session& session = workspace.session;
    const ShownFrame& shown = *session.shown();
    const Size size = shown.rgba.size;
    ImGui::SetCursorScreenPos(ImGui::GetWindowPos());
    ImGui::PushClipRect(ImGui::GetWindowPos(), snapped(window_box().right(), window_box().bottom()), false);
    ImGui::InvisibleButton("picture", ImGui::GetWindowSize(),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
    const bool is_hovered = ImGui::IsItemHovered();
    if (is_hovered && ImGui::GetIO().MouseWheel != 0)
        zoom_at_pointer(workspace.viewpoint, size, ImGui::GetIO().MouseWheel);

    const Canvas canvas = canvas_of(workspace.viewpoint, size);
    workspace.picture.set_blocky(canvas.to_screen.scale_x >= 3);
    canvas.image(workspace.picture.texture(), box_of(size));
    bool is_mouse_taken = false;
    if (shown.view.mapping()) {
        const Canvas source = canvas.of_source(*shown.view.mapping());
        const Box input = box_of(shown.frame.source().size);
        probe::name_area({"picture", "input"}, source.low(input), source.high(input));
        if (shown.hog) draw_layer(source, shown.view, workspace.hog, *shown.hog, 200);
        if (shown.before && session.shows_original)
            draw_layer(source, shown.view, workspace.before, *shown.before, 255);
        else if (shown.before && session.controls.inspection.with_before)
            is_mouse_taken = draw_split(workspace, source, *shown.before);
        // The review of a redaction has marks of its own.
        draw_overlays(session, source, is_hovered,
                      !workspace.review_tools.is_active || !session.traits().hides());
        if (!is_mouse_taken) is_mouse_taken = workspace.shapes.edit(session, source);
        is_mouse_taken |=
            workspace.review_tools.edit(session, source, !is_mouse_taken && session.drawing.empty());
    }
    draw_pixel_values(workspace, shown, canvas);
    draw_readout(workspace, shown, canvas, is_hovered);

    if (ImGui::IsItemActive() && !is_mouse_taken) {
        pan(workspace.viewpoint, size, canvas.to_screen.scale_x);
        if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) workspace.viewpoint.zoom = 1;
    }
    ImGui::PopClipRect();
    workspace.review_tools.draw_menu(session);
}

}  // namespace framelane::gui
