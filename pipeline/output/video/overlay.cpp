#include "pipeline/output/video/overlay.hpp"

#include <fmt/format.h>

#include <array>
#include <ranges>

#include "pipeline/base/text.hpp"
#include "pipeline/output/video/caption_font.hpp"

namespace framelane {
namespace {

constexpr Rgba line_color{255, 208, 72, 255}, ink{8, 24, 16, 255};

void draw_text(std::string_view text, int left, int top, int zoom, const FillRect& fill) {
    for (const char letter : text) {
        for (int row = 0; row < caption_font::height; ++row) {
            const std::string_view dots = caption_font::dots(letter, row);
            for (int x = 0; x < std::ssize(dots); ++x)
                if (dots[x] == '#') fill({left + x * zoom, top + row * zoom, zoom, zoom}, ink);
        }
        left += caption_font::advance * zoom;
    }
}

class Painter {
public:
    Painter(const Mapping& mapping, Size size, const FillRect& fill)
        : mapping_(mapping),
          size_(size),
          fill_(fill),
          zoom_(std::max(std::min(size.width, size.height) / 480, 1)),
          line_(std::max(zoom_, 2)) {}

    void draw(const Detection& detection) const {
        const Rect rect = mapping_.to_picture(detection.box).enclosing();
        if (intersection(rect, size_).empty()) return;
        const Rgba color = color_of(detection.track);
        for (const int y : {rect.y, rect.y + rect.height - line_})
            fill({rect.x, y, rect.width, line_}, color);
        for (const int x : {rect.x, rect.x + rect.width - line_})
            fill({x, rect.y, line_, rect.height}, color);
        caption(caption_of(detection), rect.x, rect.y, color);
    }

    void draw(const Outline& outline) const {
        const std::vector<Point>& points = outline.points;
        for (size_t i = outline.closed ? 0 : 1; i < points.size(); ++i)
            segment(mapping_.to_picture(points[(i + points.size() - 1) % points.size()]),
                    mapping_.to_picture(points[i]));
        const Point start = mapping_.to_picture(points.at(0));
        caption(outline.caption, whole(start.x), whole(start.y), line_color);
    }

private:
    static int whole(double position) { return static_cast<int>(std::clamp(position, -1e6, 1e6)); }

    void fill(Rect rect, Rgba color) const {
        if (const Rect inside = intersection(rect, size_); !inside.empty()) fill_(inside, color);
    }

    void segment(Point from, Point to) const {
        const int steps = std::max(whole(std::max(std::abs(to.x - from.x), std::abs(to.y - from.y))), 1);
        for (int i = 0; i <= steps; ++i) {
            const double along = 1.0 * i / steps;
            fill({whole(std::lerp(from.x, to.x, along)) - line_ / 2,
                  whole(std::lerp(from.y, to.y, along)) - line_ / 2, line_, line_},
                 line_color);
        }
    }

    void caption(std::string_view text, int left, int bottom, Rgba color) const {
        const int width = (static_cast<int>(text.size()) * caption_font::advance + 3) * zoom_,
                  height = (caption_font::height + 4) * zoom_;
        const int top = std::max(bottom - height, 0);
        fill({left, top, width, height}, color);
        draw_text(text, left + 2 * zoom_, top + 2 * zoom_, zoom_,
                  [this](Rect rect, Rgba paint) { fill(rect, paint); });
    }

    const Mapping& mapping_;
    Size size_;
    const FillRect& fill_;
    int zoom_, line_;
};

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
    // These go without saying, and a crowd has no room for the word.
    const std::string label = lowercase(detection.label.substr(0, 24));
    return label.empty() || label == "person" || label == "face" || label == "object" ? text
                                                                                      : label + " " + text;
}

void draw_annotations(const Annotations& annotations, const Mapping& mapping, Size size,
                      const FillRect& fill) {
    const Painter painter(mapping, size, fill);
    for (const Outline& outline : annotations.outlines)
        if (!outline.track) painter.draw(outline);
    // The best come first, and should end up on top.
    for (const Detection& detection : std::views::reverse(annotations.detections)) painter.draw(detection);
}

}  // namespace framelane
