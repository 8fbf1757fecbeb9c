#pragma once

#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace framelane {

/// The codecs that are tried on NVDEC; none without the driver's library. The card may still refuse a stream.
std::vector<std::string> nvdec_codecs();

/// How many decoders keep the NVDEC engines of the calling thread's current GPU busy.
int busy_decoders();

/// The codecs that NVENC opens for on that GPU. Throws `Error` with the reason if there is none.
std::vector<std::string> nvenc_codecs(const CudaHandles& gpu);

}  // namespace framelane
