#include "pipeline/stages/people/drawn_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/error.hpp"

namespace framelane::stages {
namespace {

bool meets(Point from, Point to, Size picture) {
    double first = 0;
    double last = 1;
    const auto clip = [&](double start, double step, double length) {
        if (step == 0) return start >= 0 && start <= length;
        const auto [enters, leaves] = std::minmax({-start / step, (length - start) / step});
        first = std::max(first, enters);
        last = std::min(last, leaves);
        return first < last;
    };
    return clip(from.x, to.x - from.x, picture.width) && clip(from.y, to.y - from.y, picture.height);
}

bool is_on_picture(const std::vector<Point>& points, Size picture) {
    for (size_t i = 0; i < points.size(); ++i)
        if (meets(points[i], points[(i + 1) % points.size()], picture)) return true;
    return polygon_contains(points, box_of(picture).centre());
}

}  // namespace

std::vector<Point> placed_in(const SourceFrame& frame, std::vector<Point> drawn, std::string_view name) {
    if (drawn.empty()) return drawn;
    const Size first = frame.first_size.value_or(frame.size);
    const auto is_fraction = [](Point point) { return Box{0, 0, 1, 1}.grown(0.2).contains(point); };
    if (std::ranges::all_of(drawn, is_fraction) && first.area() > 4)
        throw Error(fmt::format("the {} seems to be in fractions of the picture; give it in pixels of {}x{}",
                                name, first.width, first.height));
    if (!is_on_picture(drawn, first))
        throw Error(fmt::format("the {} lies outside the picture of {}x{}; was it drawn for another size?",
                                name, first.width, first.height));
    // Other tools number the last row and column, where we count edges.
    const auto placed = [](double place, int length, int new_length) {
        return place == length - 1 ? new_length : place * new_length / length;
    };
    for (Point& point : drawn)
        point = {placed(point.x, first.width, frame.size.width),
                 placed(point.y, first.height, frame.size.height)};
    return drawn;
}

bool polygon_contains(const std::vector<Point>& corners, Point point) {
    bool inside = false;
    for (size_t i = 0; i < corners.size(); ++i) {
        const Point a = corners[i];
        const Point b = corners[(i + 1) % corners.size()];
        if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
            inside = !inside;
    }
    return inside;
}

}  // namespace framelane::stages
