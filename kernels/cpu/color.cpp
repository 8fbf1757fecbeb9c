// Colour conversion of planes whose chroma is halved along rows, as in nearly all video.
#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/color.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

template <int ChromaStep>
void convert_pairs(const uint8_t* HWY_RESTRICT y, const uint8_t* HWY_RESTRICT u,
                   const uint8_t* HWY_RESTRICT v, YuvMatrix matrix, int pairs, uint32_t* HWY_RESTRICT out) {
    const auto level = [](int wide) HWY_ATTR {
        return static_cast<uint32_t>(clamped(round_shift(wide, yuv_bits), 0, 255));
    };
    for (ptrdiff_t pair = 0; pair < pairs; ++pair)
        for (ptrdiff_t x = 2 * pair; x < 2 * pair + 2; ++x) {
            const WideRgb rgb = matrix(y[x], u[pair * ChromaStep], v[pair * ChromaStep]);
            out[x] = level(rgb.r) | level(rgb.g) << 8 | level(rgb.b) << 16 | 0xff000000;
        }
}

void convert_band(const YuvPlanes<uint8_t>& src, Pixels dst, int top, int bottom) {
    const auto convert = src.u.channels == 1 ? convert_pairs<1> : convert_pairs<2>;
    const int width = dst.size.width;
    for (int y = top; y < bottom; ++y) {
        const int chroma_y = y >> src.shift_y;
        convert(src.y.row(y), src.u.row(chroma_y), src.v.row(chroma_y), src.matrix, width / 2,
                dst.as<uint32_t>().row(y));
        if (width % 2 != 0) YuvToRgba<uint8_t>{src, dst.as<Rgba>()}(width - 1, y);
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(convert_band);

void CpuBackend::yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) {
    if (src.shift_x != 1) return for_each_pixel(dst.size, YuvToRgba<uint8_t>{src, dst.as<Rgba>()});
    for_each_band(dst.size, 0,
                  [&](int top, int bottom) { HWY_DYNAMIC_DISPATCH(convert_band)(src, dst, top, bottom); });
}

}  // namespace framelane::cpu
#endif
