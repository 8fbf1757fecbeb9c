#include "pipeline/frame/mapping.hpp"

namespace framelane {
namespace {

Point vector_to_source(const Mapping& map, Point vector) {
    return {vector.x * map.scale_x + vector.y * map.shear_x, vector.x * map.shear_y + vector.y * map.scale_y};
}

Point vector_to_picture(const Mapping& map, Point vector) {
    // One division keeps whole numbers exact, where the general form could move an edge by a pixel.
    if (map.shear_x == 0 && map.shear_y == 0) return {vector.x / map.scale_x, vector.y / map.scale_y};
    const double determinant = map.scale_x * map.scale_y - map.shear_x * map.shear_y;
    return {(vector.x * map.scale_y - vector.y * map.shear_x) / determinant,
            (vector.y * map.scale_x - vector.x * map.shear_y) / determinant};
}

Mapping from_axes(Point corner, Point across, Point down) {
    return {across.x, down.y, corner.x, corner.y, down.x, across.y};
}

Box around_parallelogram(Point corner, Point side, Point other_side) {
    return {corner.x + std::min(side.x, 0.0) + std::min(other_side.x, 0.0),
            corner.y + std::min(side.y, 0.0) + std::min(other_side.y, 0.0),
            std::abs(side.x) + std::abs(other_side.x), std::abs(side.y) + std::abs(other_side.y)};
}

}  // namespace

Point Mapping::to_source(Point point) const {
    const Point moved = vector_to_source(*this, point);
    return {offset_x + moved.x, offset_y + moved.y};
}

Point Mapping::to_picture(Point point) const {
    return vector_to_picture(*this, {point.x - offset_x, point.y - offset_y});
}

Box Mapping::to_source(const Box& box) const {
    return around_parallelogram(to_source(Point{box.x, box.y}), vector_to_source(*this, {box.width, 0}),
                                vector_to_source(*this, {0, box.height}));
}

Box Mapping::to_picture(const Box& box) const {
    return around_parallelogram(to_picture(Point{box.x, box.y}), vector_to_picture(*this, {box.width, 0}),
                                vector_to_picture(*this, {0, box.height}));
}

Mapping Mapping::showing(const Box& region, Size size) const {
    const Point corner = to_source(Point{region.x, region.y});
    const Point across = vector_to_source(*this, {region.width, 0});
    const Point down = vector_to_source(*this, {0, region.height});
    Mapping result = from_axes(corner, {across.x / size.width, across.y / size.width},
                               {down.x / size.height, down.y / size.height});
    if (steady) result.steady = std::make_shared<Mapping>(steady->showing(region, size));
    return result;
}

Mapping Mapping::of_turned(Size size, double radians, double zoom) {
    const Point across{std::cos(radians) / zoom, -std::sin(radians) / zoom};
    const Point centre = box_of(size).centre();
    const Mapping turned = from_axes({}, across, {-across.y, across.x});
    const Point moved = turned.to_source(centre);
    return from_axes({centre.x - moved.x, centre.y - moved.y}, across, {-across.y, across.x});
}

Mapping Mapping::through(const Mapping& to_this) const {
    Mapping result = from_axes(to_source(to_this.to_source(Point{})),
                               vector_to_source(*this, vector_to_source(to_this, {1, 0})),
                               vector_to_source(*this, vector_to_source(to_this, {0, 1})));
    if (steady || to_this.steady)
        result.steady = std::make_shared<Mapping>(
            (steady ? *steady : *this).through(to_this.steady ? *to_this.steady : to_this));
    return result;
}

Mapping Mapping::inverse() const {
    return from_axes(to_picture(Point{}), vector_to_picture(*this, {1, 0}), vector_to_picture(*this, {0, 1}));
}

SamplingGrid Mapping::sampling_grid() const {
    const auto fixed = [](Point point) {
        return SamplingGrid::Place{std::llround(std::ldexp(point.x, SamplingGrid::fraction_bits)),
                                   std::llround(std::ldexp(point.y, SamplingGrid::fraction_bits))};
    };
    const Point first = to_source(Point{0.5, 0.5});
    return {fixed({first.x - 0.5, first.y - 0.5}), fixed({scale_x, shear_y}), fixed({shear_x, scale_y})};
}

}  // namespace framelane
