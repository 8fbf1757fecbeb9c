// What a demuxer must do for photos that it need not do for videos.
#pragma once

#include <optional>

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Where the film begins, if the file is a motion photo.
std::optional<size_t> film_in(const std::string& path);

/// For a file that could not be read: says so if its format is the cause. Empty otherwise.
std::string unsupported_picture(const std::string& path);

/// Exif's orientation of a picture whose decoder may overlook it, and otherwise 1.
int overlooked_orientation(const AVPacket& packet, AVCodecID codec);

/// Makes the packet's frame come out with that orientation of Exif's.
void attach_orientation(AVPacket& packet, int orientation);

}  // namespace framelane
