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

template <class Sample>
void add_weighted(const Sample* HWY_RESTRICT row, uint16_t weight, int length, uint32_t* HWY_RESTRICT sums) {
    for (int x = 0; x < length; ++x) sums[x] += static_cast<uint32_t>(weight) * row[x];
}

/// Takes the first column of every footprint, then the second, and so on, since loops of that shape
/// vectorise. Doubles hold the totals exactly.
class PlaneColumns {
public:
    explicit PlaneColumns(std::span<const Footprint> footprints)
        : width_(std::ssize(footprints)), totals_(width_) {
        int taps = 0;
        for (const Footprint& columns : footprints) taps = std::max(taps, columns.last - columns.first + 1);
        for (int tap = 0; tap < taps; ++tap)
            for (const Footprint& columns : footprints) {
                const int x = columns.first + tap;
                places_.push_back(std::min(x, columns.last));
                weights_.push_back(x <= columns.last ? columns.weight(x) : 0);
            }
    }

    template <class Sample>
    void resize(const uint32_t* HWY_RESTRICT sums, FootprintScale scale, Sample* HWY_RESTRICT out) {
        const ptrdiff_t width = width_;
        double* HWY_RESTRICT totals = totals_.data();
        std::fill_n(totals, width, 0);
        for (size_t start = 0; start < places_.size(); start += width) {
            const int* HWY_RESTRICT places = &places_[start];
            const double* HWY_RESTRICT weights = &weights_[start];
            for (ptrdiff_t x = 0; x < width; ++x) totals[x] += weights[x] * sums[places[x]];
        }
        for (ptrdiff_t x = 0; x < width; ++x)
            out[x] = static_cast<Sample>((static_cast<int>(2 * totals[x] * scale.inverse) + 1) >> 1);
    }

private:
    ptrdiff_t width_;
    std::vector<int> places_;
    std::vector<double> weights_, totals_;
};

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

template <class Sample>
void resize_rows(ImageView<const Sample> src, ImageView<Sample> dst, std::span<const Footprint> columns,
                 int top, int bottom) {
    std::vector<uint32_t> sums(src.row_length());
    PlaneColumns plane_columns(src.channels == 1 ? columns : columns.first(0));
    for (int y = top; y < bottom; ++y) {
        const Footprint rows = Footprint::of(y, src.size.height, dst.size.height);
        std::ranges::fill(sums, 0);
        for (int row = rows.first; row <= rows.last; ++row)
            add_weighted(src.row(row), static_cast<uint16_t>(rows.weight(row)), src.row_length(),
                         sums.data());
        if (src.channels == 1)
            plane_columns.resize(sums.data(), {src.size, dst.size}, dst.row(y));
        else
            resize_color_row(sums.data(), columns, {src.size, dst.size}, dst.template as<uint8_t>().row(y));
    }
}

void resize_band(ConstPixels src, Pixels dst, std::span<const Footprint> columns, int top, int bottom) {
    resize_rows(src, dst, columns, top, bottom);
}

void resize_deep_band(ImageView<const uint16_t> src, ImageView<uint16_t> dst,
                      std::span<const Footprint> columns, int top, int bottom) {
    resize_rows(src, dst, columns, top, bottom);
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(halve_band);
HWY_EXPORT(resize_band);
HWY_EXPORT(resize_deep_band);

namespace {

template <class Sample, class Band>
void resize_in_bands(const CpuBackend& backend, ImageView<const Sample> src, ImageView<Sample> dst,
                     Band band) {
    std::vector<Footprint> columns(dst.size.width);
    for (int x = 0; x < dst.size.width; ++x) columns[x] = Footprint::of(x, src.size.width, dst.size.width);
    backend.for_each_band({std::max(src.size.width, dst.size.width), dst.size.height}, 0,
                          [&](int top, int bottom) { band(src, dst, columns, top, bottom); });
}

}  // namespace

void CpuBackend::pyramid_down(ConstPixels src, Pixels dst) {
    for_each_band(dst.size, 1,
                  [&](int top, int bottom) { HWY_DYNAMIC_DISPATCH(halve_band)(src, dst, top, bottom); });
}

void CpuBackend::resize(ConstPixels src, Pixels dst) {
    resize_in_bands(*this, src, dst, HWY_DYNAMIC_DISPATCH(resize_band));
}

void CpuBackend::resize(ImageView<const uint16_t> plane, ImageView<uint16_t> dst) {
    resize_in_bands(*this, plane, dst, HWY_DYNAMIC_DISPATCH(resize_deep_band));
}

}  // namespace framelane::cpu
#endif
