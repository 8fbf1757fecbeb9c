#pragma once

#include <string>
#include <vector>

namespace framelane::media {

/// The codecs that are tried on NVDEC; none without the driver's library. The card may still refuse a stream.
std::vector<std::string> nvdec_codecs();

/// How many decoders keep the NVDEC engines of the calling thread's current GPU busy.
int busy_decoders();

/// The codecs that NVENC opens for on this machine.
std::vector<std::string> nvenc_codecs();

}  // namespace framelane::media
