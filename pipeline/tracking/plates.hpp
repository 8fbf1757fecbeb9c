// A number plate is fixed to its vehicle, so the vehicle's box says where it is while it is missed.
#pragma once

#include "pipeline/frame/box.hpp"

namespace framelane::tracking {

struct PlateSighting {
    int64_t frame = 0;
    Box vehicle;
    Detection plate;
    int64_t trace = 0;  ///< Its id among the `Traces`, if it is followed by its pixels too.
};

bool is_plate(std::string_view label);
/// Whether a detection of that label and box may bear the plate.
bool may_bear(std::string_view label, const Box& box, const Box& plate);

/// Where the plate is once the box of its vehicle is `vehicle`, with room for the doubt.
Box plate_on(const Box& vehicle, const PlateSighting& sighting, Size picture);

}  // namespace framelane::tracking
