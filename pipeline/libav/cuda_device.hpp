// Our GPU, as libavcodec's NVDEC and NVENC know it.
#pragma once

#include "kernels/backend.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Shares our context and stream, so that work enqueued before or after a frame needs no further ordering.
/// Null if this FFmpeg cannot use CUDA.
AvBuffer share_device(const CudaHandles& gpu);

/// A pool of frames in that GPU's memory, or null likewise.
AvBuffer make_gpu_frames(const CudaHandles& gpu, Size size, AVPixelFormat layout);

}  // namespace framelane
