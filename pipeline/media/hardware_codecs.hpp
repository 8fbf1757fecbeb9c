#pragma once

#include <string>
#include <vector>

namespace framelane::media {

/// The codecs that are tried on NVDEC; none without the driver's library. The card may still refuse a stream.
std::vector<std::string> nvdec_codecs();

/// Of the calling thread's current GPU; 0 if the driver does not say.
int nvdec_engines();

/// The codecs that NVENC opens for on this machine.
std::vector<std::string> nvenc_codecs();

}  // namespace framelane::media
