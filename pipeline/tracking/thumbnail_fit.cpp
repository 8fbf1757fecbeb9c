#include "pipeline/tracking/thumbnail_fit.hpp"

#include <algorithm>
#include <cmath>

namespace framelane::tracking {
namespace {

using Detail = Thumbnail::Detail;

constexpr int columns = Thumbnail::size.width, rows = Thumbnail::size.height;
constexpr int reach_x = columns / 4, reach_y = rows / 4;
/// Above this correlation, no other shift fits better.
constexpr double certain = 0.8;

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

}  // namespace

Fit fit_at(const Detail& before, const Detail& after, int dx, int dy) {
    // Whole rows with a mask are several times as fast as their overlap, because compilers vectorise them.
    std::array<int16_t, columns> mask{};
    std::fill(mask.begin() + std::max(dx, 0), mask.end() + std::min(dx, 0), -1);
    std::array<int16_t, columns*(rows + 2)> padded{};
    std::ranges::copy(before.values, padded.begin() + columns);
    int product = 0, energy_before = 0, energy_after = 0;
    for (int y = std::max(dy, 0); y < rows + std::min(dy, 0); ++y) {
        const int16_t* old_row = &padded[(y - dy + 1) * columns - dx];
        const int16_t* fresh_row = &after.values[y * columns];
        for (int x = 0; x < columns; ++x) {
            const auto old = static_cast<int16_t>(old_row[x] & mask[x]);
            const auto fresh = static_cast<int16_t>(fresh_row[x] & mask[x]);
            product += old * fresh;
            energy_before += old * old;
            energy_after += fresh * fresh;
        }
    }
    return {dx, dy, product / std::sqrt(1.0 * energy_before * energy_after + 1)};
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

bool differs_mostly(const Thumbnail& before, const Thumbnail& after) {
    constexpr int noticeable = 8;
    int changed = 0;
    for (size_t i = 0; i < after.levels.size(); ++i)
        changed += std::abs(after.levels[i] - before.levels[i]) > noticeable ? 1 : 0;
    return 2 * changed > after.scene.size().area();
}

}  // namespace framelane::tracking
