#include "pipeline/output/video/overlay.hpp"

#include <fmt/format.h>

#include <array>
#include <ranges>

#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

constexpr Rgba line_color{255, 208, 72, 255}, ink{8, 24, 16, 255};

int whole(double position) {
    return static_cast<int>(std::clamp(position, -1e6, 1e6));
}

}  // namespace

Rgba color_of(std::optional<int64_t> track) {
    constexpr std::array<Rgba, 8> palette{{{64, 224, 120, 255},
                                           {96, 200, 255, 255},
                                           {255, 160, 72, 255},
                                           {240, 128, 224, 255},
                                           {200, 232, 80, 255},
                                           {72, 232, 216, 255},
                                           {255, 136, 136, 255},
                                           {184, 160, 255, 255}}};
    return palette.at(track.value_or(0) % palette.size());
}

std::string caption_of(const Detection& detection) {
    std::string text =
        detection.track ? fmt::format("#{}", *detection.track) : fmt::format("{:.2f}", detection.score);
    if (detection.is_kept) text += " kept";
    // These go without saying, and a crowd has no room for the word.
    const std::string label = lowercase(detection.label.substr(0, 24));
    return label.empty() || label == "person" || label == "face" || label == "object" ? text
                                                                                      : label + " " + text;
}

std::string caption_of(const Outline& outline) {
    return outline.caption.empty() ? "" : outline.stage_id + ": " + outline.caption;
}

void Overlay::draw(const Annotations& annotations, const Mapping& mapping, ImageView<Rgba> canvas) {
    const int side = std::min(canvas.size.width, canvas.size.height);
    if (const int height = std::max(side / 45, 15); !atlas_ || atlas_->height() != height)
        atlas_.emplace(height);
    canvas_ = canvas;
    mapping_ = mapping;
    thickness_ = std::max(side / 480, 2);
    for (const Outline& outline : annotations.outlines)
        if (!outline.track) draw_outline(outline);
    // The best come first, and should end up on top.
    for (const Detection& detection : std::views::reverse(annotations.detections)) draw_box(detection);
}

void Overlay::draw_box(const Detection& detection) {
    const Rect rect = mapping_.to_picture(detection.box).enclosing();
    if (intersection(rect, canvas_.size).empty()) return;
    const Rgba color = color_of(detection.track);
    const auto fill_side = [&](Rect side) {
        if (const Rect inside = intersection(side, canvas_.size); !inside.empty())
            backend_.for_each_pixel(inside.size(), Fill<Rgba>{canvas_.crop(inside), color});
    };
    for (const int y : {rect.y, rect.y + rect.height - thickness_})
        fill_side({rect.x, y, rect.width, thickness_});
    for (const int x : {rect.x, rect.x + rect.width - thickness_})
        fill_side({x, rect.y, thickness_, rect.height});
    draw_caption(caption_of(detection), {1.0 * rect.x, 1.0 * rect.y}, color);
}

void Overlay::draw_outline(const Outline& outline) {
    const std::vector<Point>& points = outline.points;
    for (size_t i = outline.closed ? 0 : 1; i < points.size(); ++i)
        draw_line(mapping_.to_picture(points[(i + points.size() - 1) % points.size()]),
                  mapping_.to_picture(points[i]));
    if (!outline.caption.empty())
        draw_caption(caption_of(outline), mapping_.to_picture(points.at(0)), line_color);
}

void Overlay::draw_line(Point from, Point to) const {
    // From here on, x is the longer axis.
    const bool is_steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
    if (is_steep) {
        std::swap(from.x, from.y);
        std::swap(to.x, to.y);
    }
    if (from.x > to.x) std::swap(from, to);
    const int first = std::max(whole(from.x), 0);
    const int end = std::min(whole(std::ceil(to.x)), is_steep ? canvas_.size.height : canvas_.size.width);
    if (end <= first || from.x == to.x) return;

    const double slope = (to.y - from.y) / (to.x - from.x);
    const double thickness = thickness_ * std::hypot(1, slope);
    const double edge = from.y + slope * (first + 0.5 - from.x) - thickness / 2;
    const auto fixed = [](double pixels) { return int64_t{std::llround(pixels * DrawLine::unit)}; };
    backend_.for_each_pixel(
        {end - first, whole(thickness) + 2},
        DrawLine{canvas_, line_color, is_steep, first, fixed(edge), fixed(slope), fixed(thickness)});
}

/// It stands on `foot`, unless that would put it outside the picture.
void Overlay::draw_caption(std::string_view text, Point foot, Rgba color) {
    const GlyphAtlas::Line line = atlas_->set(text);
    const Size room = canvas_.size;
    const Rect place{std::max(std::min(whole(foot.x), room.width - line.width), 0),
                     std::max(std::min(whole(foot.y), room.height) - atlas_->height(), 0), line.width,
                     atlas_->height()};
    const Rect inside = intersection(place, room);
    const Array<PlacedGlyph> glyphs = backend_.upload<PlacedGlyph>(line.glyphs);
    backend_.for_each_pixel(inside.size(),
                            DrawCaption{canvas_.crop(inside), atlas_->picture(backend_), glyphs.data(),
                                        static_cast<int>(glyphs.size()), color, ink});
}

}  // namespace framelane
