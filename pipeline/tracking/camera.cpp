#include "pipeline/tracking/camera.hpp"

#include <numeric>
#include <utility>

namespace framelane::tracking {
namespace {

using Detail = Thumbnail::Detail;

constexpr int columns = Thumbnail::size.width, rows = Thumbnail::size.height;
constexpr int mean_radius = 3;
/// A quarter of the picture.
constexpr int reach_x = columns / 4, reach_y = rows / 4;
// Correlations. Unrelated shots stay below the first at any shift, and above the last no other shift fits
// better.
constexpr double related = 0.4, convincing = 0.6, certain = 0.8;
/// Between frames without texture, only such a jump of the mean level shows a cut.
constexpr int level_jump = 40;

Detail detail_of(ConstPixels gray) {
    std::array<std::array<int, columns + 1>, rows + 1> sums{};
    for (int y = 0; y < rows; ++y)
        for (int x = 0; x < columns; ++x)
            sums[y + 1][x + 1] = gray(x, y) + sums[y][x + 1] + sums[y + 1][x] - sums[y][x];
    Detail detail;
    for (int y = 0; y < rows; ++y)
        for (int x = 0; x < columns; ++x) {
            const auto [left, right] =
                std::pair(std::max(x - mean_radius, 0), std::min(x + mean_radius + 1, columns));
            const auto [top, bottom] =
                std::pair(std::max(y - mean_radius, 0), std::min(y + mean_radius + 1, rows));
            const int sum = sums[bottom][right] - sums[top][right] - sums[bottom][left] + sums[top][left];
            // A few strong edges, as of black bars or a burnt-in clock, must not outvote the scene.
            detail.values[y * columns + x] = static_cast<int16_t>(
                std::clamp(gray(x, y) - sum / ((right - left) * (bottom - top)), -12, 12));
        }
    return detail;
}

bool has_texture(const Detail& detail) {
    return std::ranges::count_if(detail.values, [](int value) { return std::abs(value) > 2; }) >
           columns * rows / 6;
}

struct Fit {
    int x = 0, y = 0;
    double correlation = 0;
};

Fit fit_at(const Detail& before, const Detail& after, int dx, int dy) {
    int product = 0, energy_before = 0, energy_after = 0;
    for (int y = std::max(dy, 0); y < rows + std::min(dy, 0); ++y)
        for (int x = std::max(dx, 0); x < columns + std::min(dx, 0); ++x) {
            const int old = before.values[(y - dy) * columns + x - dx];
            const int fresh = after.values[y * columns + x];
            product += old * fresh;
            energy_before += old * old;
            energy_after += fresh * fresh;
        }
    return {dx, dy, product / std::sqrt(1.0 * energy_before * energy_after + 1)};
}

Fit climb(const Detail& before, const Detail& after, Fit best) {
    for (Fit from{reach_x + 1}; from.x != best.x || from.y != best.y;) {
        from = best;
        for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}})
            if (std::abs(from.x + dx) <= reach_x && std::abs(from.y + dy) <= reach_y)
                best = std::ranges::max(best, fit_at(before, after, from.x + dx, from.y + dy), {},
                                        &Fit::correlation);
    }
    return best;
}

/// Nearly always the camera has moved little, and the wide search is spared.
Fit best_fit(const Detail& before, const Detail& after) {
    Fit best = climb(before, after, fit_at(before, after, 0, 0));
    if (best.correlation >= certain) return best;
    for (int dy = -reach_y; dy <= reach_y; dy += 2)
        for (int dx = -reach_x; dx <= reach_x; dx += 2)
            best = std::ranges::max(best, fit_at(before, after, dx, dy), {}, &Fit::correlation);
    return climb(before, after, best);
}

/// To a fraction of a pixel, by a parabola through the neighbours along each axis.
Point refined(const Detail& before, const Detail& after, const Fit& fit) {
    const auto offset = [&](int dx, int dy) {
        const double low = fit_at(before, after, fit.x - dx, fit.y - dy).correlation;
        const double high = fit_at(before, after, fit.x + dx, fit.y + dy).correlation;
        const double bend = 2 * fit.correlation - low - high;
        return bend > 0 ? std::clamp((high - low) / (2 * bend), -0.5, 0.5) : 0;
    };
    const Point shift{fit.x + offset(1, 0), fit.y + offset(0, 1)};
    constexpr double noise = 0.05;
    return std::hypot(shift.x, shift.y) < noise ? Point{} : shift;
}

/// The thumbnails of a stabilised picture do not show it, but boxes are in source pixels and do.
Point removed_shake(const Mapping& before, const Mapping& after) {
    if (!before.steady || !after.steady) return {};
    const Point centre = box_of(Thumbnail::size).centre();
    const Point from = before.to_source(centre), to = after.to_source(centre);
    return {to.x - from.x, to.y - from.y};
}

CameraMove move_between(const Thumbnail& before, const Thumbnail& after) {
    if (before.background.is_textured && after.background.is_textured) {
        const Fit fit = best_fit(before.background, after.background);
        if (fit.correlation >= convincing) {
            const Point from = after.mapping.to_source(Point{});
            const Point to = after.mapping.to_source(refined(before.background, after.background, fit));
            const Point shake = removed_shake(before.mapping, after.mapping);
            return {{to.x - from.x + shake.x, to.y - from.y + shake.y}};
        }
        if (fit.correlation >= related) return {};
    }
    return {.is_cut = best_fit(before.whole, after.whole).correlation < related};
}

}  // namespace

Thumbnail::Thumbnail(ConstPixels gray, const Mapping& to_source, std::span<const Detection> detections)
    : mapping(to_source), whole(detail_of(gray)), background(whole) {
    for (int y = 0; y < rows; ++y)
        mean_level = std::accumulate(gray.row(y), gray.row(y) + columns, mean_level);
    mean_level /= columns * rows;
    for (const Detection& detection : detections) {
        const Box box = mapping.to_picture(detection.box);
        const Box felt = box_around(box.centre(), box.width + 2 * mean_radius, box.height + 2 * mean_radius);
        const Box inside = intersection(felt, box_of(size));
        if (inside.area() == 0) continue;
        const Rect rect = intersection(inside.enclosing(), size);
        for (int y = rect.y; y < rect.y + rect.height; ++y)
            std::fill_n(&background.values[y * columns + rect.x], rect.width, 0);
    }
    whole.is_textured = has_texture(whole);
    background.is_textured = has_texture(background);
}

CameraMove Camera::follow(const std::shared_ptr<const Thumbnail>& now) {
    const auto last = std::exchange(last_, now);
    if (!now) return {};
    const auto last_textured = now->whole.is_textured ? std::exchange(last_textured_, now) : nullptr;
    if (last_textured) return move_between(*last_textured, *now);
    return {.is_cut = last && std::abs(now->mean_level - last->mean_level) > level_jump};
}

}  // namespace framelane::tracking
