// What is transparent in a decoded frame. Editors erase by making pixels transparent, and leave their
// colours.
#pragma once

#include "pipeline/libav/libav.hpp"

namespace framelane {

bool has_alpha(AVPixelFormat format);

/// Whether capture programs write this codec with an alpha that is 0 throughout, and means nothing.
bool may_leave_alpha_unset(AVCodecID codec);

/// WebM keeps an alpha beside the video, which FFmpeg's own decoders and NVDEC pass over. It returns the name
/// of the decoder that reads it, or null for a stream without one.
const char* decoder_for_alpha(const AVStream& stream);

/// Lays a frame over black. It has an alpha, and its samples are whole bytes or little-endian words. With
/// `may_be_unset`, a frame that is wholly transparent stays as it is. Returns whether any pixel has changed.
bool flatten(AVFrame& frame, bool is_full_range, bool may_be_unset);

}  // namespace framelane
