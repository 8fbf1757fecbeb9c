#pragma once

#include <string>

#include "kernels/samples.hpp"
#include "pipeline/frame/fields.hpp"
#include "pipeline/frame/picture_format.hpp"

namespace framelane {

/// Samples, and how they are to be shown. Never changed once made.
struct StoredPicture : Samples {
    Size size;  ///< Upright and with square pixels.
    Orientation orientation;
    FieldOrder field_order = FieldOrder::progressive;
    /// Of the input. Planes have its coding, and may have finer chroma.
    PictureFormat format;
    Array<ToneCurves> tone_curves;  ///< One for planes whose colours are not the usual ones, else none.
    /// What has made 8-bit pixels of it, so that `format` only tells what was lost. Else it is empty.
    std::string converted_by;

    /// Of an 8-bit picture that is shown as it is.
    static StoredPicture of(Picture picture);

    ColorCoding coding() const;
    /// Whether luma can be had without making the colour picture.
    bool has_luma_plane() const {
        return has_planes() && tone_curves.empty() && format.coding.model != ColorModel::rgb;
    }
    /// Whether `make_picture` gives each of its pixels, with no less depth and in the same colours.
    bool shows_without_loss() const {
        return coding().depth == 8 && tone_curves.empty() && size_in_samples() == size;
    }
    /// Its planes if they are 8-bit 4:2:0 that need no turning, scaling or tone mapping, or else null.
    const YuvPlanes<uint8_t>* plain_420() const;

    /// Full range, upright and with square pixels, like `make_picture`.
    Picture make_luma(Backend& backend) const;
    Picture make_picture(Backend& backend) const;
    /// The same samples, turned upright. Pixels keep their shape.
    StoredPicture upright(Backend& backend) const;

    /// The same with other samples, which show the same region.
    StoredPicture with(Samples samples) const;
    /// Turns or mirrors an upright one.
    StoredPicture turned(Backend& backend, Orientation turn) const;
};

}  // namespace framelane
