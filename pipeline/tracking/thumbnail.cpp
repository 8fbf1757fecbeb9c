#include "pipeline/tracking/thumbnail.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::tracking {
namespace {

/// A logo or a subtitle may lie in a bar.
bool is_black_line(ConstPixels line) {
    constexpr int black = 20;
    int64_t dark = 0;
    for (int y = 0; y < line.size.height; ++y)
        for (int x = 0; x < line.size.width; ++x) dark += line(x, y) <= black ? 1 : 0;
    return 5 * dark >= 4 * line.size.area();
}

/// Bars come in pairs. `line_at` gives a line across the side of that length.
template <class LineAt>
int width_of_bars(int length, LineAt line_at) {
    constexpr int least_scene = 8;
    for (int bar = 0; 2 * (bar + 1) + least_scene <= length; ++bar)
        // The line after a bar is partly bar.
        if (!is_black_line(line_at(bar)) || !is_black_line(line_at(length - 1 - bar)))
            return bar > 0 ? bar + 1 : 0;
    return 0;
}

Rect scene_in(ConstPixels gray) {
    const auto [width, height] = gray.size;
    const int x = width_of_bars(width, [&, rows = height](int at) { return gray.crop({at, 0, 1, rows}); });
    const int inner = width - 2 * x;
    const int y = width_of_bars(height, [&](int at) { return gray.crop({x, at, inner, 1}); });
    return {x, y, inner, height - 2 * y};
}

/// Returns the scene's mean level.
int fill_relief(ConstPixels gray, const Rect& scene, Thumbnail::Detail& relief) {
    constexpr int radius = Thumbnail::mean_radius;
    const ConstPixels inner = gray.crop(scene);
    std::array<std::array<int, Thumbnail::size.width + 1>, Thumbnail::size.height + 1> sums{};
    for (int y = 0; y < scene.height; ++y)
        for (int x = 0; x < scene.width; ++x)
            sums[y + 1][x + 1] = inner(x, y) + sums[y][x + 1] + sums[y + 1][x] - sums[y][x];
    for (int y = 0; y < scene.height; ++y)
        for (int x = 0; x < scene.width; ++x) {
            const auto [left, right] =
                std::pair(std::max(x - radius, 0), std::min(x + radius + 1, scene.width));
            const auto [top, bottom] =
                std::pair(std::max(y - radius, 0), std::min(y + radius + 1, scene.height));
            const int sum = sums[bottom][right] - sums[top][right] - sums[bottom][left] + sums[top][left];
            relief.values[(scene.y + y) * Thumbnail::size.width + scene.x + x] =
                static_cast<int16_t>(inner(x, y) - sum / ((right - left) * (bottom - top)));
        }
    return sums[scene.height][scene.width] / (scene.width * scene.height);
}

bool has_texture(const Thumbnail::Detail& detail, const Rect& scene) {
    return std::ranges::count_if(detail.values, [](int value) { return std::abs(value) > 2; }) >
           scene.size().area() / 6;
}

}  // namespace

Thumbnail::Thumbnail(ConstPixels gray, const Mapping& to_source, std::span<const Detection> detections)
    : mapping(to_source), scene(scene_in(gray)) {
    for (int y = 0; y < size.height; ++y) std::copy_n(gray.row(y), size.width, &levels[y * size.width]);
    mean_level = fill_relief(gray, scene, relief);
    int squares = 0;
    for (size_t i = 0; i < relief.values.size(); ++i) {
        squares += relief.values[i] * relief.values[i];
        whole.values[i] = std::clamp<int16_t>(relief.values[i], -12, 12);
    }
    energy = squares;

    background = whole;
    for (const Detection& detection : detections) {
        const Box box = mapping.to_picture(detection.box);
        const Box felt = box_around(box.centre(), box.width + 2 * mean_radius, box.height + 2 * mean_radius);
        const Box inside = intersection(felt, box_of(size));
        if (inside.area() == 0) continue;
        const Rect rect = intersection(inside.enclosing(), size);
        for (int y = rect.y; y < rect.y + rect.height; ++y)
            std::fill_n(&background.values[y * size.width + rect.x], rect.width, 0);
    }
    whole.is_textured = has_texture(whole, scene);
    background.is_textured = has_texture(background, scene);
}

}  // namespace framelane::tracking
