#include "pipeline/detection/neural/view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace framelane::neural {
namespace {

/// A tile sees only a part of what crosses its edge, which a neighbour or the whole picture sees entirely.
bool is_cut_off(const Box& box, const View& view, Size picture) {
    const Rect& tile = view.region;
    const double margin = 4 / view.placement.scale_x;
    return (tile.x > 0 && box.x < tile.x + margin) || (tile.y > 0 && box.y < tile.y + margin) ||
           (tile.x + tile.width < picture.width && box.right() > tile.x + tile.width - margin) ||
           (tile.y + tile.height < picture.height && box.bottom() > tile.y + tile.height - margin);
}

}  // namespace

View View::of(const Family& family, Rect region, int long_side, int turn) {
    View view{region, family.place(Orientation::of_quarters(turn).turn(region.size()), long_side)};
    view.placement.turn = turn;
    return view;
}

View View::in_square(const Family& family, Rect region, int side, int turn) {
    View view = of(family, region, side, turn);
    view.placement.input = family.place({side, side}, side).input;
    return view;
}

Box View::to_picture(const Box& box) const {
    Box back = placement.to_picture(box);
    Size size = Orientation::of_quarters(placement.turn).turn(region.size());
    for (int quarter = 0; quarter < placement.turn; ++quarter) {
        back = {back.y, size.width - back.right(), back.height, back.width};
        std::swap(size.width, size.height);
    }
    return {back.x + region.x, back.y + region.y, back.width, back.height};
}

bool View::owns(const Box& box, Size picture) const {
    const double side = std::max(box.width, box.height);
    return std::isfinite(box.right() + box.bottom()) && side >= least_side && side <= most_side &&
           !is_cut_off(box, *this, picture);
}

std::vector<View> views_of_whole(const Family& family, Size picture, int long_side, int turn) {
    const Rect whole{0, 0, picture.width, picture.height};
    std::vector<View> views{View::of(family, whole, long_side, turn)};
    // Each further view is a quarter as fine, until an object that fills the picture is within the network's
    // reach.
    constexpr int reach = 300;
    while (long_side == 0 && family.traits.finds_faces) {
        const Placement finer = views.back().placement;
        if (std::min(finer.content.width, finer.content.height) <= reach) break;
        views.back().most_side = reach / finer.scale_x;
        views.push_back(
            View::of(family, whole, std::max(finer.content.width, finer.content.height) / 4, turn));
        views.back().least_side = reach / 2.0 / finer.scale_x;
    }
    return views;
}

std::optional<View> view_within(const Family& family, Size picture, const Box& box, int long_side, int turn) {
    constexpr double margin = 0.1;
    constexpr int least_side = 24, usual_side = 320;
    const Box inside = intersection(box.grown(margin), box_of(picture));
    if (!(inside.area() > 0) || std::max(inside.width, inside.height) < least_side) return std::nullopt;
    return View::in_square(family, inside.enclosing(), long_side > 0 ? long_side : usual_side, turn);
}

std::vector<Rect> tiles_of(Size picture, int across) {
    constexpr double advance = 0.75;
    const int side =
        static_cast<int>(std::ceil(std::max(picture.width, picture.height) / (1 + advance * (across - 1))));
    const Size tile{std::min(side, picture.width), std::min(side, picture.height)};
    const auto starts = [&](int room) {
        const int steps = static_cast<int>(std::ceil(room / (advance * side)));
        std::vector<int> places{0};
        for (int step = 1; step <= steps; ++step) places.push_back(room * step / steps);
        return places;
    };
    std::vector<Rect> tiles;
    for (const int y : starts(picture.height - tile.height))
        for (const int x : starts(picture.width - tile.width))
            tiles.push_back({x, y, tile.width, tile.height});
    return tiles;
}

}  // namespace framelane::neural
