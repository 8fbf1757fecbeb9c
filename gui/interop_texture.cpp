#include "gui/interop_texture.hpp"

#include <cuda_gl_interop.h>

#include <algorithm>
#include <array>

#include "kernels/capture_gate.hpp"
#include "kernels/error.hpp"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gui {
namespace {

class CudaTexture final : public InteropTexture {
public:
    CudaTexture(unsigned texture, gpu::CudaBackend& backend) : backend_(backend), stream_(backend.stream()) {
        const CaptureGate::Pass pass = CaptureGate::for_whole_device();
        gpu::check(cudaGraphicsGLRegisterImage(&resource_, texture, GL_TEXTURE_2D,
                                               cudaGraphicsRegisterFlagsWriteDiscard));
    }
    ~CudaTexture() override {
        const CaptureGate::Pass pass = CaptureGate::for_whole_device();
        if (cudaGraphicsUnregisterResource(resource_) != cudaSuccess) cudaGetLastError();
    }
    CudaTexture(const CudaTexture&) = delete;
    CudaTexture& operator=(const CudaTexture&) = delete;

    void copy_from(ConstPixels rgba) override {
        cudaArray_t array = nullptr;
        gpu::check(cudaGraphicsMapResources(1, &resource_, stream_));
        gpu::check(cudaGraphicsSubResourceGetMappedArray(&array, resource_, 0, 0));
        gpu::check(cudaMemcpy2DToArrayAsync(array, 0, 0, rgba.data, rgba.pitch, rgba.row_length(),
                                            rgba.size.height, cudaMemcpyDefault, stream_));
        gpu::check(cudaGraphicsUnmapResources(1, &resource_, stream_));
        backend_.finish();
    }

private:
    Backend& backend_;
    cudaStream_t stream_;
    cudaGraphicsResource_t resource_ = nullptr;
};

}  // namespace

std::unique_ptr<InteropTexture> register_texture(unsigned texture, Backend& backend) {
    const int ours = backend.cuda_handles()->device;
    std::array<int, 16> drawing{};
    unsigned count = 0;
    gpu::check(cudaGLGetDevices(&count, drawing.data(), drawing.size(), cudaGLDeviceListAll));
    if (std::count(drawing.begin(), drawing.begin() + std::min<size_t>(count, drawing.size()), ours) == 0)
        throw Error("the stages run on another card");
    return std::make_unique<CudaTexture>(texture, dynamic_cast<gpu::CudaBackend&>(backend));
}

}  // namespace framelane::gui
