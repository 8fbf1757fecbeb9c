#pragma once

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

    Point to_source(Point point) const;
    Point to_picture(Point point) const;
    Box to_source(const Box& box) const;
    Box to_picture(const Box& box) const;

    /// How many source pixels long a step of one row down the picture is.
    double row_height() const { return std::hypot(shear_x, scale_y); }

    /// The mapping of a new picture of `size` that shows `region` of this one.
    Mapping showing(const Box& region, Size size) const;
};

}  // namespace framelane
