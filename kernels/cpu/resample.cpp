// The pyramid's step down, and resizing. Each first works down the columns, then along the result.
#include <cstring>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/resample.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

/// Both passes of 1 4 6 4 1 together just fit 16 bits.
HWY_INLINE uint16_t binomial(int a, int b, int c, int d, int e) {
    return static_cast<uint16_t>(a + e + 4 * (b + d) + 6 * c);
}

template <int Channels>
void halve_row(const RowWindow& window, int width, uint16_t* HWY_RESTRICT columns,
               uint8_t* HWY_RESTRICT out) {
    const uint8_t *a = window.row(-2), *b = window.row(-1), *c = window.row(0), *d = window.row(1),
                  *e = window.row(2);
    for (ptrdiff_t x = -2 * Channels; x < (2 * width + 1) * Channels; ++x)
        columns[x + 2 * Channels] = binomial(a[x], b[x], c[x], d[x], e[x]);
    for (ptrdiff_t x = 0; x < width; ++x)
        for (int channel = 0; channel < Channels; ++channel) {
            const uint16_t* in = columns + 2 * x * Channels + channel;
            const uint16_t sum =
                binomial(in[0], in[Channels], in[2 * Channels], in[3 * Channels], in[4 * Channels]);
            out[x * Channels + channel] = static_cast<uint8_t>(static_cast<uint16_t>(sum + 128) >> 8);
        }
}

void halve_band(ConstPixels src, Pixels dst, int top, int bottom) {
    RowWindow window(src, 2, Border::reflect);
    std::vector<uint16_t> columns(src.row_length() + row_slack);
    for (int y = top; y < bottom; ++y) {
        window.move_to(2 * y);
        (src.channels == 1 ? halve_row<1> : halve_row<4>)(window, dst.size.width, columns.data(), dst.row(y));
    }
}

void add_weighted(const uint8_t* HWY_RESTRICT row, uint16_t weight, int length, uint32_t* HWY_RESTRICT sums) {
    for (int x = 0; x < length; ++x) sums[x] += static_cast<uint32_t>(weight) * row[x];
}

void resize_gray_row(const uint32_t* sums, std::span<const Footprint> footprints, FootprintScale scale,
                     uint8_t* out) {
    for (const Footprint& columns : footprints) {
        int64_t total = 0;
        for (int x = columns.first; x <= columns.last; ++x) total += int64_t{columns.weight(x)} * sums[x];
        *out++ = scale(total);
    }
}

/// A pixel's four channels share a vector. Doubles hold the totals exactly, so it rounds as `scale` does.
void resize_color_row(const uint32_t* sums, std::span<const Footprint> footprints, FootprintScale scale,
                      uint8_t* out) {
    using Doubles [[gnu::vector_size(32)]] = double;
    using Ints [[gnu::vector_size(16)]] = int;
    using Levels [[gnu::vector_size(4)]] = uint8_t;
    for (const Footprint& columns : footprints) {
        Doubles totals{};
        for (int x = columns.first; x <= columns.last; ++x) {
            Ints pixel;
            std::memcpy(&pixel, sums + 4 * x, sizeof(pixel));
            totals += static_cast<double>(columns.weight(x)) * __builtin_convertvector(pixel, Doubles);
        }
        const Ints twice = __builtin_convertvector(2 * totals * scale.inverse, Ints);
        const Levels rounded = __builtin_convertvector((twice + 1) >> 1, Levels);
        std::memcpy(out, &rounded, sizeof(rounded));
        out += sizeof(rounded);
    }
}

void resize_band(ConstPixels src, Pixels dst, std::span<const Footprint> columns, int top, int bottom) {
    std::vector<uint32_t> sums(src.row_length());
    for (int y = top; y < bottom; ++y) {
        const Footprint rows = Footprint::of(y, src.size.height, dst.size.height);
        std::ranges::fill(sums, 0);
        for (int row = rows.first; row <= rows.last; ++row)
            add_weighted(src.row(row), static_cast<uint16_t>(rows.weight(row)), src.row_length(),
                         sums.data());
        (src.channels == 1 ? resize_gray_row : resize_color_row)(sums.data(), columns, {src.size, dst.size},
                                                                 dst.row(y));
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(halve_band);
HWY_EXPORT(resize_band);

void CpuBackend::pyramid_down(ConstPixels src, Pixels dst) {
    for_each_band(dst.size, 1,
                  [&](int top, int bottom) { HWY_DYNAMIC_DISPATCH(halve_band)(src, dst, top, bottom); });
}

void CpuBackend::resize(ConstPixels src, Pixels dst) {
    std::vector<Footprint> columns(dst.size.width);
    for (int x = 0; x < dst.size.width; ++x) columns[x] = Footprint::of(x, src.size.width, dst.size.width);
    for_each_band({std::max(src.size.width, dst.size.width), dst.size.height}, 0, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(resize_band)(src, dst, columns, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
