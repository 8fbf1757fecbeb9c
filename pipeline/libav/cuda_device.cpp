#include "pipeline/libav/cuda_device.hpp"

// hwcontext_cuda.h needs only these two types of cuda.h, which a build without CUDA does not have.
#define CUDA_VERSION 12000
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;
extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

namespace framelane {

AvBuffer share_device(const CudaHandles& gpu) {
    AvBuffer device(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
    if (!device) return nullptr;
    auto& cuda =
        *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx);
    cuda.cuda_ctx = static_cast<CUcontext>(gpu.context);
    cuda.stream = static_cast<CUstream>(gpu.stream);
    return av_hwdevice_ctx_init(device.get()) < 0 ? nullptr : std::move(device);
}

AvBuffer make_gpu_frames(const CudaHandles& gpu, Size size, AVPixelFormat layout) {
    const AvBuffer device = share_device(gpu);
    if (!device) return nullptr;
    AvBuffer pool(allocated(av_hwframe_ctx_alloc(device.get())));
    auto& frames = *reinterpret_cast<AVHWFramesContext*>(pool->data);
    frames.format = AV_PIX_FMT_CUDA;
    frames.sw_format = layout;
    frames.width = size.width;
    frames.height = size.height;
    return av_hwframe_ctx_init(pool.get()) < 0 ? nullptr : std::move(pool);
}

}  // namespace framelane
