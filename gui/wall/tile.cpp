#include "gui/wall/tile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gui/panels/overlays.hpp"
#include "gui/probe.hpp"

namespace framelane::gui {
namespace {

Box box_from(const Rect& rect) {
    return {1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height};
}

/// What is wrong with it, or nothing.
std::string trouble_of(const CameraView& camera) {
    if (camera.state == CameraView::State::online)
        return camera.status.is_covered ? "covered" : camera.status.is_frozen ? "frozen" : "";
    if (camera.state == CameraView::State::failed) return "failed";
    if (camera.status.state == RunStatus::State::ended) return "ended";
    return camera.status.state == RunStatus::State::opening ? "opening" : "offline";
}

std::string counts_of(const Frame& frame) {
    std::vector<std::string> counts;
    for (const CounterState& counter : frame.counter_states) {
        const std::string name = frame.counter_states.size() > 1 ? counter.stage_id + ": " : "";
        counts.push_back(counter.is_zone ? fmt::format("{}{} inside", name, counter.occupancy())
                                         : fmt::format("{}{} forward, {} backward", name, counter.forward,
                                                       counter.backward));
    }
    return fmt::format("{}", fmt::join(counts, "   "));
}

/// Captions would fill a small tile, so there are none.
void draw_annotations(const Frame& frame, const Canvas& source) {
    for (const Outline& outline : frame.outlines) {
        if (outline.track) continue;
        for (const Point point : outline.points) source.list.PathLineTo(source.at(point));
        source.list.PathStroke(colors::outline, outline.closed ? ImDrawFlags_Closed : 0, em(0.1F));
    }
    if (frame.is_redacted) return;
    for (const Detection& detection : frame.detections)
        source.frame(detection.box, track_color(detection.track), 1);
}

void draw_captions(const CameraView& camera, const Frame* frame, ImVec2 low, ImVec2 high) {
    const Canvas screen;
    const float width = high.x - low.x, top = low.y + ImGui::GetTextLineHeight();
    const std::string trouble = trouble_of(camera);
    const std::string state =
        !trouble.empty() ? trouble
        : camera.status.dropped > 0 && width > em(20)
            ? fmt::format("{:.0f} fps, {} dropped", camera.status.fps, camera.status.dropped)
            : fmt::format("{:.0f} fps", camera.status.fps);
    const float state_width = ImGui::CalcTextSize(state.c_str()).x + em(0.4F);
    const ImU32 face = colors::faded(colors::shade, 190);
    screen.caption({low.x, top}, shortened(camera.plan->name(), width - state_width - em(0.8F)), face,
                   colors::text);
    screen.caption({high.x - state_width, top}, state, trouble.empty() ? face : colors::problem,
                   trouble.empty() ? colors::text : colors::on_detection);
    if (frame != nullptr && !frame->counter_states.empty())
        screen.caption({low.x, high.y}, shortened(counts_of(*frame), width - em(0.4F)), face,
                       colors::outline);
    screen.list.AddText(ImGui::GetFont(), em(1), {low.x + em(0.4F), top + em(0.4F)}, colors::problem,
                        camera.reason.c_str(), nullptr, width - em(0.8F));
}

}  // namespace

bool draw_tile(const CameraView& camera, const Mosaic::Tile& tile, unsigned texture, Size mosaic,
               bool shows_annotations) {
    const ImVec2 corner = ImGui::GetWindowPos();
    const double scale = 1 / ImGui::GetIO().DisplayFramebufferScale.x;
    const Canvas canvas{{scale, scale, corner.x, corner.y}};
    const ImVec2 low = canvas.low(box_from(tile.cell)), high = canvas.high(box_from(tile.cell));
    ImGui::SetCursorScreenPos(low);
    const bool is_clicked =
        ImGui::InvisibleButton("tile", {std::max(high.x - low.x, 1.0F), std::max(high.y - low.y, 1.0F)});
    probe::name_item({"wall", camera.plan->name(), camera.state_name()});

    canvas.list.PushClipRect(low, high, true);
    canvas.list.AddRectFilled(low, high, colors::panel);
    if (tile.frame) {
        const Box place = box_from(tile.place);
        canvas.list.PushClipRect(canvas.low(place), canvas.high(place), true);
        canvas.image(texture, box_of(mosaic), camera.state == CameraView::State::online ? 255 : 70);
        const Canvas picture{canvas.to_screen.through(Mapping{}.showing(place, tile.frame->size()))};
        if (shows_annotations && tile.frame->mapping())
            draw_annotations(*tile.frame, picture.of_source(*tile.frame->mapping()));
        canvas.list.PopClipRect();
    }
    draw_captions(camera, tile.frame.get(), low, high);
    if (ImGui::IsItemHovered()) canvas.list.AddRect(low, high, colors::accent, 0, 0, em(0.2F));
    canvas.list.PopClipRect();
    return is_clicked;
}

}  // namespace framelane::gui
