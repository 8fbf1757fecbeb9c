// Colour conversion to and from planes whose chroma is halved along rows, as in nearly all video.
#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>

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

/// Compilers do not find the shuffles for three bytes a pixel.
void pack_band(const PackRgb& op, int top, int bottom) {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::ScalableTag<uint8_t> bytes;
    const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(bytes));
    const int width = op.dst.size.width;
    for (int y = top; y < bottom; ++y) {
        const auto* in = reinterpret_cast<const uint8_t*>(op.src.row(y));
        uint8_t* out = op.dst.row(y);
        ptrdiff_t x = 0;
        for (hn::Vec<decltype(bytes)> red, green, blue, unused; x + lanes <= width; x += lanes) {
            hn::LoadInterleaved4(bytes, in + 4 * x, red, green, blue, unused);
            hn::StoreInterleaved3(red, green, blue, bytes, out + 3 * x);
        }
        for (const auto row = op.row(y); x < width; ++x) row(x);
    }
}

void convert_band(const YuvPlanes<uint8_t>& src, Pixels dst, int top, int bottom) {
    const auto widen = src.u.channels == 1 ? widen_chroma<1> : widen_chroma<2>;
    const int width = dst.size.width, count = ceil_div(width, 2);
    std::vector<uint16_t> u(count), v(count);
    std::vector<uint32_t> unpacked(dst.channels == 3 ? width : 0);
    for (int y = top; y < bottom; ++y) {
        if (const int row = y >> src.shift_y; y == top || row != (y - 1) >> src.shift_y) {
            widen(src.u.row(row), count, u.data());
            widen(src.v.row(row), count, v.data());
        }
        convert_row(src.y.row(y), reinterpret_cast<const uint8_t*>(u.data()),
                    reinterpret_cast<const uint8_t*>(v.data()), src.matrix, width,
                    dst.channels == 3 ? unpacked.data() : dst.as<uint32_t>().row(y));
        if (dst.channels == 3) pack_band({{unpacked.data(), {width, 1}}, dst.crop({0, y, width, 1})}, 0, 1);
    }
}

/// Plain loops over a run of whole squares, which vectorise.
HWY_INLINE void convert_run(const RgbaToYuv420& op, int left, int count, int y) {
    const RgbMatrix matrix = op.matrix;
    const uint32_t *HWY_RESTRICT upper = &op.src.as<uint32_t>()(2 * left, 2 * y),
                                 *HWY_RESTRICT lower = &op.src.as<uint32_t>()(2 * left, 2 * y + 1);
    const auto wide = [](uint32_t pixel) HWY_ATTR {
        return WideRgb{static_cast<int>(pixel & 255), static_cast<int>(pixel >> 8 & 255),
                       static_cast<int>(pixel >> 16 & 255)};
    };
    for (const int row : {0, 1}) {
        const uint32_t* HWY_RESTRICT in = row == 0 ? upper : lower;
        uint8_t* HWY_RESTRICT out = &op.luma(2 * left, 2 * y + row);
        for (ptrdiff_t x = 0; x < 2 * count; ++x) out[x] = RgbMatrix::apply(matrix.y, wide(in[x]), 16, 0);
    }
    uint8_t *HWY_RESTRICT u = &op.u(left, y), *HWY_RESTRICT v = &op.v(left, y);
    for (ptrdiff_t x = 0; x < count; ++x) {
        const WideRgb a = wide(upper[2 * x]), b = wide(upper[2 * x + 1]), c = wide(lower[2 * x]),
                      d = wide(lower[2 * x + 1]);
        const WideRgb sum{a.r + b.r + c.r + d.r, a.g + b.g + c.g + d.g, a.b + b.b + c.b + d.b};
        u[x] = RgbMatrix::apply(matrix.u, sum, 128, 2);
        v[x] = RgbMatrix::apply(matrix.v, sum, 128, 2);
    }
}

HWY_INLINE void copy_decoded(const RgbaToYuv420& op, int left, int count, int y) {
    for (const int row : {2 * y, 2 * y + 1})
        std::copy_n(&op.decoded.y(2 * left, row), 2 * count, &op.luma(2 * left, row));
    for (const auto& [from, to] : {std::pair(op.decoded.u, op.u), std::pair(op.decoded.v, op.v)}) {
        if (from.channels == 1)
            std::copy_n(&from(left, y), count, &to(left, y));
        else
            for (int x = left; x < left + count; ++x) to(x, y) = from(x, y, 0);
    }
}

/// Most runs are either untouched as a whole or changed as a whole.
HWY_FLATTEN void encode_band(const RgbaToYuv420& shared, int width, int top, int bottom) {
    constexpr int run = 128;
    const RgbaToYuv420 op = shared;
    for (int y = top; y < bottom; ++y) {
        const int whole = 2 * y + 1 < op.src.size.height ? op.src.size.width / 2 : 0;
        for (int left = 0; left < whole; left += run) {
            const int count = std::min(run, whole - left);
            uint8_t is_untouched[run];
            int untouched = 0;
            if (op.original) {
                const uint32_t *upper = &op.src.as<uint32_t>()(2 * left, 2 * y),
                               *lower = &op.src.as<uint32_t>()(2 * left, 2 * y + 1);
                const uint32_t *was_upper = &op.original(2 * left, 2 * y),
                               *was_lower = &op.original(2 * left, 2 * y + 1);
                const auto is_column_same = [&](ptrdiff_t x) HWY_ATTR {
                    return static_cast<int>(op.is_same(upper[x], was_upper[x])) &
                           static_cast<int>(op.is_same(lower[x], was_lower[x]));
                };
                for (ptrdiff_t x = 0; x < count; ++x)
                    untouched += is_untouched[x] = is_column_same(2 * x) & is_column_same(2 * x + 1);
            }
            if (untouched < count) convert_run(op, left, count, y);
            for (int x = 0, end = 0; untouched > 0; x = end) {
                x = static_cast<int>(std::find(is_untouched + x, is_untouched + count, 1) - is_untouched);
                end = untouched == count
                          ? count
                          : static_cast<int>(std::find(is_untouched + x, is_untouched + count, 0) -
                                             is_untouched);
                copy_decoded(op, left + x, end - x, y);
                untouched -= end - x;
            }
        }
        for (int x = whole; x < width; ++x) op(x, y);
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(convert_band);
HWY_EXPORT(pack_band);
HWY_EXPORT(encode_band);

bool convert_colors(const PixelOp& op, int width, int top, int bottom) {
    if (const auto* pack = std::get_if<PackRgb>(&op))
        HWY_DYNAMIC_DISPATCH(pack_band)(*pack, top, bottom);
    else if (const auto* encode = std::get_if<RgbaToYuv420>(&op))
        HWY_DYNAMIC_DISPATCH(encode_band)(*encode, width, top, bottom);
    else
        return false;
    return true;
}

void CpuBackend::yuv_to_rgba(const YuvPlanes<uint8_t>& src, Pixels dst) {
    if (src.shift_x != 1) return for_each_pixel(dst.size, YuvToRgba<uint8_t>{src, dst.as<Rgba>()});
    for_each_band(dst.size, 0,
                  [&](int top, int bottom) { HWY_DYNAMIC_DISPATCH(convert_band)(src, dst, top, bottom); });
}

}  // namespace framelane::cpu
#endif
