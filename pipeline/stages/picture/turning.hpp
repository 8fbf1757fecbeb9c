// What the stages that turn or mirror the picture share.
#pragma once

#include "pipeline/chain/step.hpp"

namespace framelane::stages {

/// `to_old` maps the new picture to the present one.
inline void replace_moved(Step& step, StoredPicture picture, const Mapping& to_old) {
    step.replace_stored(std::move(picture),
                        step.has_mapping() ? std::optional(step.mapping().through(to_old)) : std::nullopt);
}

inline void warp(Step& step, const Mapping& to_old, Surround surround) {
    const StoredPicture& picture = step.stored();
    const auto grid_for = [&](int columns, int rows) {
        const Mapping to_shown{
            .scale_x = 1.0 * columns * picture.size.width / picture.size_in_samples().width,
            .scale_y = 1.0 * rows * picture.size.height / picture.size_in_samples().height};
        return to_shown.inverse().through(to_old).through(to_shown).sampling_grid();
    };
    StoredPicture result = picture.with(warped(step.backend(), picture, grid_for, surround));
    result.field_order = FieldOrder::progressive;
    replace_moved(step, std::move(result), to_old);
}

inline void reorient(Step& step, Orientation orientation) {
    const Size size = orientation.turn(step.size());
    const Mapping unflipped{.scale_x = orientation.flip_x ? -1.0 : 1.0,
                            .scale_y = orientation.flip_y ? -1.0 : 1.0,
                            .offset_x = orientation.flip_x ? size.width : 0.0,
                            .offset_y = orientation.flip_y ? size.height : 0.0};
    const Mapping transposed{.scale_x = 0, .scale_y = 0, .shear_x = 1, .shear_y = 1};
    replace_moved(step, step.stored().turned(step.backend(), orientation),
                  orientation.transpose ? transposed.through(unflipped) : unflipped);
}

}  // namespace framelane::stages
