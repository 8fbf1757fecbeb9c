// NPP and CUB on the same work. Where NPP has variants with and without borders, both are offered, and the
// ones without get a picture that is smaller by the filter's reach.
#include <npp.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "kernels/error.hpp"
#include "kernels/gpu/cuda_backend.hpp"
#include "tests/bench/bench.hpp"

namespace framelane::bench {
namespace {

NppStreamContext npp_context(const CudaHandles& gpu) {
    cudaDeviceProp device{};
    gpu::check(cudaGetDeviceProperties(&device, gpu.device));
    NppStreamContext context{};
    context.hStream = static_cast<cudaStream_t>(gpu.stream);
    context.nCudaDeviceId = gpu.device;
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    context.nStreamFlags = cudaStreamNonBlocking;
    return context;
}

class GpuPeers {
public:
    GpuPeers(Backend& backend, Size size, int channels)
        : gray_(channels == 1),
          pitch_(size.width * channels),
          whole_{size.width, size.height},
          inner_{size.width - 32, size.height - 16},
          inset_(8 * pitch_ + 16 * channels),
          context_(npp_context(backend.cuda_handles().value())),
          scratch_(backend.array<uint8_t>(128 << 20)),
          results_(backend.array<uint64_t>(1024)),
          ones_(backend.upload<uint8_t>(std::vector<uint8_t>(25, 1))) {}

    std::vector<Peer> of(const std::string& operation) const {
        std::vector<Peer> peers;
        add_filters(operation, peers);
        add_measures(operation, peers);
        return peers;
    }

private:
    template <class Run>
    void npp(std::vector<Peer>& peers, Run run) const {
        peers.push_back({"NPP", [run](const Operands& o) {
                             if (const NppStatus status = run(o); status < 0)
                                 throw Error("NPP failed with status " + std::to_string(status));
                         }});
    }

    /// For functions that take (source, pitch, target, pitch, size, settings..., context).
    template <class Function, class... Settings>
    void inside(std::vector<Peer>& peers, Function gray, Function color, Settings... settings) const {
        npp(peers, [=, *this](const Operands& o) {
            return (gray_ ? gray : color)(o.src.data + inset_, pitch_, o.dst.data + inset_, pitch_, inner_,
                                          settings..., context_);
        });
    }

    template <class Function, class... Settings>
    void bordered(std::vector<Peer>& peers, Function gray, Function color, Settings... settings) const {
        npp(peers, [=, *this](const Operands& o) {
            return (gray_ ? gray : color)(o.src.data, pitch_, whole_, NppiPoint{0, 0}, o.dst.data, pitch_,
                                          whole_, settings..., NPP_BORDER_REPLICATE, context_);
        });
    }

    void add_filters(const std::string& name, std::vector<Peer>& peers) const {
        if (name.starts_with("gaussian")) {
            const NppiMaskSize mask = name.ends_with(" 5x5") ? NPP_MASK_SIZE_5_X_5 : NPP_MASK_SIZE_15_X_15;
            inside(peers, nppiFilterGauss_8u_C1R_Ctx, nppiFilterGauss_8u_C4R_Ctx, mask);
            bordered(peers, nppiFilterGaussBorder_8u_C1R_Ctx, nppiFilterGaussBorder_8u_C4R_Ctx, mask);
        } else if (name == "box 15x15") {
            inside(peers, nppiFilterBox_8u_C1R_Ctx, nppiFilterBox_8u_C4R_Ctx, NppiSize{15, 15},
                   NppiPoint{7, 7});
            // Any separable filter of that size would do the job.
            inside(peers, nppiFilterGauss_8u_C1R_Ctx, nppiFilterGauss_8u_C4R_Ctx, NPP_MASK_SIZE_15_X_15);
        } else if (name == "box 17x17") {
            bordered(peers, nppiFilterBoxBorder_8u_C1R_Ctx, nppiFilterBoxBorder_8u_C4R_Ctx, NppiSize{17, 17},
                     NppiPoint{8, 8});
        } else if (name == "sobel dx") {
            inside(peers, nppiFilterSobelVert_8u_C1R_Ctx, nppiFilterSobelVert_8u_C4R_Ctx);
            bordered(peers, nppiFilterSobelVertBorder_8u_C1R_Ctx, nppiFilterSobelVertBorder_8u_C4R_Ctx);
        } else if (name.starts_with("median")) {
            const int side = name.ends_with("3x3") ? 3 : 5;
            inside(peers, nppiFilterMedian_8u_C1R_Ctx, nppiFilterMedian_8u_C4R_Ctx, NppiSize{side, side},
                   NppiPoint{side / 2, side / 2}, scratch_.data());
        } else if (name == "bilateral 9" && gray_) {
            bordered(peers, nppiFilterBilateralGaussBorder_8u_C1R_Ctx,
                     nppiFilterBilateralGaussBorder_8u_C1R_Ctx, 4, 1, 900.0F, 9.0F);
        } else if (name == "dilate 5x5") {
            inside(peers, nppiDilate_8u_C1R_Ctx, nppiDilate_8u_C4R_Ctx, ones_.data(), NppiSize{5, 5},
                   NppiPoint{2, 2});
            inside(peers, nppiFilterMax_8u_C1R_Ctx, nppiFilterMax_8u_C4R_Ctx, NppiSize{5, 5},
                   NppiPoint{2, 2});
        } else if (name == "pyramid down" && gray_) {
            add_pyramid(peers);
        } else if (name == "absolute difference") {
            npp(peers, [*this](const Operands& o) {
                return (gray_ ? nppiAbsDiff_8u_C1R_Ctx : nppiAbsDiff_8u_C4R_Ctx)(
                    o.src.data, pitch_, o.other.data, pitch_, o.dst.data, pitch_, whole_, context_);
            });
        } else if (name == "nv12 to rgb") {
            npp(peers, [*this](const Operands& o) {
                const Npp8u* planes[] = {o.src.data, o.other.data};
                return nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, whole_.width, o.dst.data, 3 * whole_.width,
                                                         whole_, context_);
            });
        }
    }

    void add_pyramid(std::vector<Peer>& peers) const {
        const float taps[] = {1 / 16.0F, 4 / 16.0F, 6 / 16.0F, 4 / 16.0F, 1 / 16.0F};
        gpu::check(cudaMemcpy(results_.data(), taps, sizeof(taps), cudaMemcpyHostToDevice));
        npp(peers, [*this](const Operands& o) {
            return nppiFilterGaussPyramidLayerDownBorder_8u_C1R_Ctx(
                o.src.data, pitch_, whole_, {0, 0}, o.dst.data, pitch_ / 2,
                {whole_.width / 2, whole_.height / 2}, 2, 5, reinterpret_cast<const float*>(results_.data()),
                NPP_BORDER_MIRROR, context_);
        });
    }

    void add_measures(const std::string& name, std::vector<Peer>& peers) const {
        const int pixels = whole_.width * whole_.height;
        auto* words = reinterpret_cast<int*>(results_.data());
        if (name == "integral") {
            npp(peers, [*this](const Operands& o) {
                return nppiIntegral_8u32s_C1R_Ctx(o.src.data, pitch_, reinterpret_cast<int*>(scratch_.data()),
                                                  4 * (whole_.width + 16), whole_, 0, context_);
            });
        } else if (name == "min and max at") {
            npp(peers, [=, *this](const Operands& o) {
                auto* places = reinterpret_cast<NppiPoint*>(words + 2);
                return nppiMinMaxIndx_8u_C1R_Ctx(o.src.data, pitch_, whole_, reinterpret_cast<Npp8u*>(words),
                                                 reinterpret_cast<Npp8u*>(words + 1), places, places + 1,
                                                 scratch_.data(), context_);
            });
        } else if (name == "sum") {
            npp(peers, [=, *this](const Operands& o) {
                return (gray_ ? nppiSum_8u_C1R_Ctx : nppiSum_8u_C4R_Ctx)(
                    o.src.data, pitch_, whole_, scratch_.data(), reinterpret_cast<double*>(words), context_);
            });
            if (!gray_) return;
            peers.push_back({"CUB", [=, *this](const Operands& o) {
                                 size_t room = scratch_.size();
                                 gpu::check(cub::DeviceReduce::Sum(scratch_.data(), room, o.src.data,
                                                                   reinterpret_cast<unsigned*>(words), pixels,
                                                                   context_.hStream));
                             }});
        } else if (name == "histogram") {
            peers.push_back(
                {"CUB", [=, *this](const Operands& o) { count_levels(o.src.data, pixels, words); }});
        }
    }

    void count_levels(const uint8_t* bytes, int pixels, int* counts) const {
        size_t room = scratch_.size();
        if (gray_)
            return gpu::check(cub::DeviceHistogram::HistogramEven(scratch_.data(), room, bytes, counts, 257,
                                                                  0, 256, pixels, context_.hStream));
        int* by_channel[] = {counts, counts + 256, counts + 512};
        const int edges[] = {257, 257, 257}, low[] = {0, 0, 0}, high[] = {256, 256, 256};
        gpu::check(cub::DeviceHistogram::MultiHistogramEven<4, 3>(
            scratch_.data(), room, bytes, ::cuda::std::to_array(by_channel), ::cuda::std::to_array(edges),
            ::cuda::std::to_array(low), ::cuda::std::to_array(high), pixels, context_.hStream));
    }

    bool gray_;
    int pitch_;
    NppiSize whole_, inner_;
    int inset_;
    NppStreamContext context_;
    Array<uint8_t> scratch_;
    Array<uint64_t> results_;
    Array<uint8_t> ones_;
};

}  // namespace

std::vector<Peer> gpu_peers(Backend& backend, const std::string& operation, Size size, int channels) {
    return GpuPeers(backend, size, channels).of(operation);
}

}  // namespace framelane::bench
