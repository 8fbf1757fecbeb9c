// What FFmpeg does not tell of a photo, read from its bytes. Any bytes may be given.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace framelane {

/// The name of a picture format that many builds of FFmpeg cannot read, by a file's first bytes. Empty for
/// any other.
std::string_view rare_picture_format(std::string_view head);

/// The name of the format if a file with that major brand is a HEIF photo. Empty for any other.
std::string_view heif_photo_format(std::string_view brand);

/// Where the MP4 begins that a phone has put behind a motion photo's still.
std::optional<size_t> film_offset(std::string_view photo);

/// Exif's orientation, from 1 to 8, of a TIFF, PNG or WebP picture. 1 is upright, and stands for none too.
int exif_orientation(std::string_view picture);

/// How the main picture of a HEIC or AVIF file is to be shown: cropped, and then turned and mirrored.
struct HeifView {
    /// In stored pixels. `x` and `y` lead from the picture's centre to the crop's.
    struct Crop {
        double width, height, x, y;
    };

    std::optional<Crop> crop;
    int orientation = 1;     ///< As in Exif.
    bool has_alpha = false;  ///< That is a picture of its own, which FFmpeg does not apply.
};

HeifView heif_view(std::string_view head);

}  // namespace framelane
