#include "gui/panels/overlays.hpp"

#include <fmt/format.h>

#include "pipeline/detection/hog_details.hpp"
#include "pipeline/output/video/overlay.hpp"

namespace framelane::gui {
namespace {

/// More would hide the picture.
constexpr size_t most_boxes = 1000;

ImU32 verdict_color(evaluation::Verdict verdict) {
    if (verdict == evaluation::Verdict::excused) return colors::ignored;
    return verdict == evaluation::Verdict::right ? colors::detection : colors::wrong;
}

void draw_detections(const Canvas& canvas, std::span<const Detection> detections,
                     const std::optional<LabelCheck>& labels) {
    if (labels)
        for (const Box& box : labels->match().missed) canvas.frame(box, colors::missed, em(0.11F));
    for (size_t i = std::min(detections.size(), most_boxes); i-- > 0;) {
        const Detection& detection = detections[i];
        if (!ImGui::IsRectVisible(canvas.low(detection.box), canvas.high(detection.box))) continue;
        const ImU32 own = detection.is_kept ? colors::kept : track_color(detection.track);
        const ImU32 color = labels ? verdict_color(labels->match().verdicts.at(i)) : own;
        canvas.frame(detection.box, detection.interpolated ? colors::faded(color, 150) : color,
                     detection.interpolated ? 1 : em(0.11F));
        // A face's caption would lie on that of its body.
        const auto is_its_body = [&](const Detection& other) {
            return !review::is_face(other) && other.box.contains(detection.box.centre());
        };
        if (!review::is_face(detection) || std::ranges::none_of(detections, is_its_body))
            canvas.caption(canvas.low(detection.box), caption_of(detection), color);
    }
}

void draw_outline(const Canvas& canvas, const Outline& outline) {
    for (const Point point : outline.points) canvas.list.PathLineTo(canvas.at(point));
    canvas.list.PathStroke(outline.track ? colors::faded(track_color(outline.track), 190) : colors::outline,
                           outline.closed ? ImDrawFlags_Closed : 0, em(0.11F));
    if (outline.caption.empty()) return;
    const ImVec2 start = canvas.at(outline.points.at(0));
    canvas.caption({start.x + em(0.5F), start.y - em(0.2F)}, caption_of(outline), colors::outline);
}

void draw_height_guides(const Canvas& canvas, const HogDetails& hog, bool is_hovered) {
    const Point centre =
        is_hovered ? canvas.pointer() : hog.mapping.to_source(box_of(hog.luma.size)).centre();
    const auto guide = [&](std::string_view name, const HogLevel& level) {
        const double height = hog.height_on(level), width = height * hog.object.width / hog.object.height;
        const Box box = box_around(centre, width, height);
        canvas.frame(box, colors::accent, em(0.08F));
        canvas.caption(canvas.low(box), fmt::format("{} {:.0f} px", name, height), colors::accent);
    };
    guide("at most", hog.pyramid->levels.back());
    guide("at least", hog.pyramid->levels.front());
}

}  // namespace

ImU32 track_color(std::optional<int64_t> track) {
    const Rgba color = color_of(track);
    return IM_COL32(color.r, color.g, color.b, 255);
}

void draw_overlays(const Session& session, const Canvas& canvas, bool is_hovered, bool with_detections) {
    const Frame& frame = session.shown()->view;
    const Overlays& overlays = session.overlays;
    const auto* hog = frame.attachments.find<HogDetails>();
    if (hog != nullptr && overlays.hits)
        for (size_t i = 0; i < std::min(hog->hits.size(), 3 * most_boxes); ++i)
            canvas.frame(hog->hits[i].box, colors::faded(colors::outline, 90), 1);
    if (overlays.annotations) {
        for (const Outline& outline : frame.outlines)
            if (!outline.track ||
                (with_detections && overlays.trails &&
                 std::ranges::count(frame.detections, outline.track, &Detection::track) > 0))
                draw_outline(canvas, outline);
        if (with_detections) draw_detections(canvas, frame.detections, session.labels);
    }
    if (hog != nullptr && overlays.height_guides) draw_height_guides(canvas, *hog, is_hovered);
}

}  // namespace framelane::gui
