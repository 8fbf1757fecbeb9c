// HEIC and AVIF photos. Phones store them as a grid of tiles, with a thumbnail and other pictures beside it.
#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// What libavformat does not tell of a HEIF photo in every version.
struct HeifPhoto {
    int orientation = 1;  ///< As in Exif.
    /// The whole photo as raw video, if it was stored in tiles. The container then has no packets to give.
    AvPacket joined;
};

bool is_heif_photo(const AVFormatContext& format);

/// Leaves the photo itself as the container's only video stream. Throws `Error` if only another of its
/// pictures could be read.
HeifPhoto open_heif_photo(AVFormatContext& format);

}  // namespace framelane
