#include "pipeline/media/overlay.hpp"

#include <fmt/core.h>
#include <stb_easy_font.h>

#include <array>
#include <ranges>

namespace framelane::media {
namespace {

constexpr Rgba outline{64, 224, 120, 255}, ink{8, 24, 16, 255};
constexpr int glyph_height = 7;

void draw_text(std::string text, int left, int top, int zoom, const FillRect& fill) {
    struct Corner {
        float x, y, z;
        uint32_t color;
    };
    std::array<std::array<Corner, 4>, 128> quads{};
    const int count = stb_easy_font_print(0, 0, text.data(), nullptr, quads.data(), sizeof(quads));
    for (const auto& quad : std::span(quads).first(count)) {
        const auto scaled = [&](float length) { return static_cast<int>(length) * zoom; };
        fill({left + scaled(quad[0].x), top + scaled(quad[0].y), scaled(quad[2].x - quad[0].x),
              scaled(quad[2].y - quad[0].y)},
             ink);
    }
}

}  // namespace

void draw_detections(std::span<const Detection> detections, const Mapping& mapping, Size size,
                     const FillRect& fill) {
    const FillRect fill_inside = [&](Rect rect, Rgba color) {
        if (const Rect inside = intersection(rect, size); !inside.empty()) fill(inside, color);
    };
    const int zoom = std::max(std::min(size.width, size.height) / 480, 1), line = std::max(zoom, 2);
    // The best come first, and should end up on top.
    for (const Detection& detection : std::views::reverse(detections)) {
        const Rect rect = mapping.to_picture(detection.box).enclosing();
        if (intersection(rect, size).empty()) continue;
        for (const int y : {rect.y, rect.y + rect.height - line})
            fill_inside({rect.x, y, rect.width, line}, outline);
        for (const int x : {rect.x, rect.x + rect.width - line})
            fill_inside({x, rect.y, line, rect.height}, outline);

        std::string text = fmt::format("{:.2f}", detection.score);
        const int width = (stb_easy_font_width(text.data()) + 3) * zoom, height = (glyph_height + 4) * zoom;
        const int top = std::max(rect.y - height, 0);
        fill_inside({rect.x, top, width, height}, outline);
        draw_text(text, rect.x + 2 * zoom, top + 2 * zoom, zoom, fill_inside);
    }
}

}  // namespace framelane::media
