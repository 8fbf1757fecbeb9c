#pragma once

#include <memory>

#include "kernels/ops/warp.hpp"
#include "pipeline/frame/box.hpp"

namespace framelane {

/// An affine map from a picture's coordinates to those of the upright source frame:
///
///     source x = offset_x + scale_x * x + shear_x * y
///     source y = offset_y + shear_y * x + scale_y * y
///
/// A box maps to the smallest upright box that holds its image.
struct Mapping {
    double scale_x = 1, scale_y = 1;
    double offset_x = 0, offset_y = 0;
    double shear_x = 0, shear_y = 0;
    /// After `stabilize`, the mapping changes with each frame. This is the one that it would be without any
    /// shake, for what must not change.
    std::shared_ptr<const Mapping> steady;

    /// Of a picture of `size` that is turned clockwise about its centre, and enlarged.
    static Mapping of_turned(Size size, double radians, double zoom = 1);

    Point to_source(Point point) const;
    Point to_picture(Point point) const;
    Box to_source(const Box& box) const;
    Box to_picture(const Box& box) const;

    /// How many source pixels long a step of one row down the picture is.
    double row_height() const { return steady ? steady->row_height() : std::hypot(shear_x, scale_y); }
    bool is_upright() const { return scale_x > 0 && scale_y > 0 && shear_x == 0 && shear_y == 0; }

    /// The mapping of a new picture of `size` that shows `region` of this one.
    Mapping showing(const Box& region, Size size) const;
    /// The mapping of a new picture, given the one from that to this picture.
    Mapping through(const Mapping& to_this) const;
    Mapping inverse() const;
    /// For making the picture out of its source.
    SamplingGrid sampling_grid() const;
};

}  // namespace framelane
