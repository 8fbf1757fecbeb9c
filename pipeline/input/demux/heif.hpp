// HEIC and AVIF photos. Phones store them as a grid of tiles, with a thumbnail and other pictures beside it.
#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// A burst or a film in such a file is a video like any other.
bool is_heif_photo(const AVFormatContext& format);

/// Decodes the photo as it is to be shown, and returns it as the one packet of raw video. The container is
/// left with that video stream alone, and has no packets to give. Throws `Error`.
AvPacket read_heif_photo(AVFormatContext& format);

}  // namespace framelane
