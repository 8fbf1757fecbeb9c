// What the stages that turn or mirror the picture share.
#pragma once

#include "pipeline/chain/step.hpp"

namespace framelane::stages {

/// `to_old` maps the new picture to the present one.
inline void replace_moved(Step& step, Picture picture, const Mapping& to_old) {
    step.replace(std::move(picture),
                 step.has_mapping() ? std::optional(step.mapping().through(to_old)) : std::nullopt);
}

inline void warp(Step& step, const Mapping& to_old, Surround surround) {
    replace_moved(step, warped(step.backend(), step.picture(), step.size(), to_old.sampling_grid(), surround),
                  to_old);
}

inline void reorient(Step& step, Orientation orientation) {
    const Size size = orientation.turn(step.size());
    const Mapping unflipped{.scale_x = orientation.flip_x ? -1.0 : 1.0,
                            .scale_y = orientation.flip_y ? -1.0 : 1.0,
                            .offset_x = orientation.flip_x ? size.width : 0.0,
                            .offset_y = orientation.flip_y ? size.height : 0.0};
    const Mapping transposed{.scale_x = 0, .scale_y = 0, .shear_x = 1, .shear_y = 1};
    replace_moved(step, reoriented(step.backend(), step.picture(), orientation),
                  orientation.transpose ? transposed.through(unflipped) : unflipped);
}

}  // namespace framelane::stages
