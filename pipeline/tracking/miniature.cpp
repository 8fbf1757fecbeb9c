#include "pipeline/tracking/miniature.hpp"

#include <array>
#include <cmath>

namespace framelane::tracking {
namespace {

/// Along each side of a patch, and to each side of where it is expected.
constexpr int patch_cells = 14, match_reach = 10;

double level_at(const Miniature& frame, double x, double y) {
    const double left = std::floor(x - 0.5);
    const double top = std::floor(y - 0.5);
    const auto along = [&](int row) {
        const auto column = static_cast<int>(left);
        return std::lerp(1.0 * frame.at(column, row), 1.0 * frame.at(column + 1, row), x - 0.5 - left);
    };
    return std::lerp(along(static_cast<int>(top)), along(static_cast<int>(top) + 1), y - 0.5 - top);
}

/// The cells of a square, with `margin` more on each side.
struct Patch {
    Patch(const Miniature& frame, Point centre, double cell, int margin = 0)
        : side(patch_cells + 2 * margin) {
        const auto offset = [&](int index) { return (index + 0.5 - side / 2.0) * cell; };
        for (int y = 0; y < side; ++y)
            for (int x = 0; x < side; ++x)
                levels.push_back(
                    static_cast<float>(level_at(frame, centre.x + offset(x), centre.y + offset(y))));
    }

    /// With a patch that has no margin.
    double correlation(const Patch& other, int left = 0, int top = 0) const {
        float sum = 0, other_sum = 0, squares = 0, other_squares = 0, product = 0;
        for (int y = 0; y < patch_cells; ++y)
            for (int x = 0; x < patch_cells; ++x) {
                const float level = levels[(top + y) * side + left + x] - other.levels[0];
                const float other_level = other.levels[y * patch_cells + x] - other.levels[0];
                sum += level;
                other_sum += other_level;
                squares += level * level;
                other_squares += other_level * other_level;
                product += level * other_level;
            }
        constexpr double count = patch_cells * patch_cells;
        // What is plain correlates with nothing.
        constexpr double noise = 2 * count;
        return (product - sum * other_sum / count) /
               std::sqrt((squares - sum * sum / count + noise) *
                         (other_squares - other_sum * other_sum / count + noise));
    }

    int side;
    std::vector<float> levels;
};

}  // namespace

Size Miniature::size_for(Size picture, double long_side) {
    const double scale = std::min(long_side / std::max(picture.width, picture.height), 1.0);
    return {std::max(static_cast<int>(scale * picture.width), 1),
            std::max(static_cast<int>(scale * picture.height), 1)};
}

Miniature::Miniature(ConstPixels gray, Mapping to_source) : size(gray.size), mapping(std::move(to_source)) {
    levels.reserve(size.area());
    for (int y = 0; y < size.height; ++y) levels.insert(levels.end(), gray.row(y), gray.row(y) + size.width);
}

std::optional<Box> Miniature::find_in(const Miniature& other, const Box& box, Point expected,
                                      double least_correlation) const {
    constexpr double surroundings = 1.8, least_cell = 1.25, growth = 1.05, clearly = 0.003;
    const Box from = mapping.to_picture(box);
    const Box near = mapping.to_picture(Box{box.x + expected.x, box.y + expected.y, box.width, box.height});
    const auto is_in_view = [&](const Box& place) {
        return intersection(place.grown(1), box_of(size)).area() > 0;
    };
    const double extent = std::max(from.width, from.height);
    if (other.size != size || !(extent < size.width) || !is_in_view(from) || !is_in_view(near))
        return std::nullopt;
    const double cell = std::max(surroundings * extent / patch_cells, least_cell);
    const Patch wanted(*this, from.centre(), cell);

    const Patch area(other, near.centre(), cell, match_reach);
    Point centre;
    double best = -1;
    for (int y = -match_reach; y <= match_reach; ++y)
        for (int x = -match_reach; x <= match_reach; ++x)
            if (const double found = area.correlation(wanted, match_reach + x, match_reach + y);
                found > best) {
                best = found;
                centre = {near.centre().x + x * cell, near.centre().y + y * cell};
            }

    // Errors add up from frame to frame, so whole cells are too coarse.
    double scale = 1;
    const auto try_out = [&](Point place, double size_change, double least_gain) {
        const double found = Patch(other, place, cell * size_change).correlation(wanted);
        if (found <= best + least_gain) return;
        best = found;
        centre = place;
        scale = size_change;
    };
    for (const double step : {cell / 2, cell / 4, cell / 8})
        for (const Point way : {Point{-step, 0}, Point{step, 0}, Point{0, -step}, Point{0, step}})
            try_out({centre.x + way.x, centre.y + way.y}, 1, 0);
    for (const double change : {1 / growth, growth}) try_out(centre, change, clearly);
    if (best < least_correlation) return std::nullopt;
    return mapping.to_source(box_around(centre, scale * from.width, scale * from.height));
}

}  // namespace framelane::tracking
