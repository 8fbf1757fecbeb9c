// Which format a video's pictures get.
#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/frame/stored_picture.hpp"
#include "pipeline/libav/libav.hpp"
#include "pipeline/output/video/video_settings.hpp"

namespace framelane {

struct VideoPicture {
    Size size;  ///< In samples.
    PictureFormat format;
    FieldOrder field_order = FieldOrder::progressive;
    /// It is made from the stored samples, and not from the picture that a screen would show.
    bool keeps_samples = false;

    /// What plays everywhere: 8-bit 4:2:0 with square pixels and the usual colours.
    static VideoPicture usual(Size size);
};

struct PictureWish {
    PixelFormat pixel_format = PixelFormat::yuv420p;
    bool is_lossless = false;       ///< By its codec or its quality.
    bool may_lose_depth = true;     ///< Or HDR, in a stage.
    bool is_limited_range = false;  ///< The codec has no other.
};

/// For a video that begins with this upright picture. Throws `Error` if a stage has lost what it may not.
VideoPicture plan_picture(const StoredPicture& first, const PictureWish& wish, const Log& log);

/// Warnings of what an upright picture loses in a video that keeps samples. Throws `Error` if it would be
/// wrong there, or lose what it may not.
std::vector<std::string> losses_of(const StoredPicture& picture, const VideoPicture& video,
                                   const PictureWish& wish);

/// The layout that comes nearest, which `picture` then has. `needs_even_size` is about halved chroma. It is
/// empty if all would lose something and none may.
std::optional<AVPixelFormat> fit_picture(VideoPicture& picture, std::span<const AVPixelFormat> layouts,
                                         bool is_lossless, bool needs_even_size);

/// Such as "10-bit 4:2:2".
std::string describe(const PictureFormat& format);

}  // namespace framelane
