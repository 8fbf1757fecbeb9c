#include "kernels/gpu/packed.cuh"
#include "kernels/gpu/per_pixel.cuh"

namespace framelane::gpu {
namespace {

/// Converts 4x2 pixels of aligned 4:2:0 planes, the format of nearly all video.
template <bool Interleaved>
struct Convert420 {
    YuvPlanes<uint8_t> src;
    ImageView<unsigned> dst;

    __device__ void operator()(int group, int chroma_y) const {
        const int x = 4 * group;
        unsigned chroma;  // u, v, u, v
        if constexpr (Interleaved)
            chroma = *reinterpret_cast<const unsigned*>(&src.u(x, chroma_y));
        else
            chroma = __byte_perm(*reinterpret_cast<const uint16_t*>(&src.u(x / 2, chroma_y)),
                                 *reinterpret_cast<const uint16_t*>(&src.v(x / 2, chroma_y)), 0x5140);
        const unsigned luma[2] = {*reinterpret_cast<const unsigned*>(&src.y(x, 2 * chroma_y)),
                                  *reinterpret_cast<const unsigned*>(&src.y(x, 2 * chroma_y + 1))};
#pragma unroll
        for (int row = 0; row < 2; ++row) {
            core::Chunk<unsigned> out;
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const WideRgb rgb =
                    src.matrix(byte_of(luma[row], i), byte_of(chroma, i & 2), byte_of(chroma, i | 1));
                out.at[i] = pack_saturated(round_shift(rgb.r, yuv_bits), round_shift(rgb.g, yuv_bits),
                                           round_shift(rgb.b, yuv_bits), 255);
            }
            *reinterpret_cast<core::Chunk<unsigned>*>(&dst(x, 2 * chroma_y + row)) = out;
        }
    }
};

}  // namespace

void CudaBackend::yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) {
    const bool common = src.shift_x == 1 && src.shift_y == 1 && dst.size.width % 4 == 0 &&
                        dst.size.height % 2 == 0 && src.y.aligned_to(4) && src.u.aligned_to(4) &&
                        dst.aligned_to(16);
    const Size groups{dst.size.width / 4, dst.size.height / 2};
    if (common && src.u.channels == 2 && src.v.data == src.u.data + 1)
        launch_per_pixel(stream(), groups, Convert420<true>{src, dst.as<unsigned>()});
    else if (common && src.u.channels == 1 && src.v.aligned_to(2))
        launch_per_pixel(stream(), groups, Convert420<false>{src, dst.as<unsigned>()});
    else
        for_each_pixel(dst.size, YuvToRgba<uint8_t>{src, dst.as<Rgba>()});
}

}  // namespace framelane::gpu
