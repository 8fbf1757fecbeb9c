// Colour conversion of planes whose chroma is halved along rows, as in nearly all video.
#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/color.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

/// Doubles each sample, so that the conversion is a plain loop over pixels.
template <int ChromaStep>
void widen_chroma(const uint8_t* HWY_RESTRICT samples, int count, uint16_t* HWY_RESTRICT pairs) {
    for (ptrdiff_t i = 0; i < count; ++i) pairs[i] = static_cast<uint16_t>(samples[i * ChromaStep] * 0x101);
}

void convert_row(const uint8_t* HWY_RESTRICT y, const uint8_t* HWY_RESTRICT u, const uint8_t* HWY_RESTRICT v,
                 YuvMatrix matrix, int width, uint32_t* HWY_RESTRICT out) {
    const auto level = [](int wide) HWY_ATTR {
        return static_cast<uint32_t>(clamped(round_shift(wide, yuv_bits), 0, 255));
    };
    for (ptrdiff_t x = 0; x < width; ++x) {
        const WideRgb rgb = matrix(y[x], u[x], v[x]);
        out[x] = level(rgb.r) | level(rgb.g) << 8 | level(rgb.b) << 16 | 0xff000000;
    }
}

void convert_band(const YuvPlanes<uint8_t>& src, Pixels dst, int top, int bottom) {
    const auto widen = src.u.channels == 1 ? widen_chroma<1> : widen_chroma<2>;
    const int width = dst.size.width, count = ceil_div(width, 2);
    std::vector<uint16_t> u(count), v(count);
    for (int y = top; y < bottom; ++y) {
        if (const int row = y >> src.shift_y; y == top || row != (y - 1) >> src.shift_y) {
            widen(src.u.row(row), count, u.data());
            widen(src.v.row(row), count, v.data());
        }
        convert_row(src.y.row(y), reinterpret_cast<const uint8_t*>(u.data()),
                    reinterpret_cast<const uint8_t*>(v.data()), src.matrix, width, dst.as<uint32_t>().row(y));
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
