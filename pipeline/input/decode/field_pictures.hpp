// Interlaced HEVC stores each field as a picture of its own, and FFmpeg's decoder hands those on as they are.
#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

bool is_field_picture(const AVFrame& picture, AVCodecID codec);
bool are_one_frame(const AVFrame& first, const AVFrame& second);
/// Both are in the host's memory. They may be the same, if a field has lost its other half.
AvFrame frame_of_fields(const AVFrame& first, const AVFrame& second);

}  // namespace framelane
