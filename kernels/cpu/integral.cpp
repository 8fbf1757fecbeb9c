// Integral images. Bands work in parallel, each starting from the column sums of all rows above it.
#include <algorithm>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/prefix_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/integral.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

template <int Channels>
void add_row(const uint8_t* HWY_RESTRICT row, int width, Summand summand, uint32_t* HWY_RESTRICT columns) {
    if (summand == Summand::squares)
        for (ptrdiff_t x = 0; x < width; ++x) columns[x] += row[x * Channels] * row[x * Channels];
    else
        for (ptrdiff_t x = 0; x < width; ++x) columns[x] += row[x * Channels];
}

void add_to_columns(ConstPixels src, int channel, int y, Summand summand, uint32_t* columns) {
    (src.channels == 1 ? add_row<1> : add_row<4>)(src.row(y) + channel, src.size.width, summand, columns);
}

/// Writing is the limit, so the row below is fetched piece by piece meanwhile.
void sum_along_row(const uint32_t* columns, int width, uint32_t* out, const uint32_t* below) {
    constexpr int piece = 128, per_line = 16;
    for (int x = 0; x < width; x += piece) {
        for (int i = 0; i < piece; i += per_line) hwy::Prefetch(below + x + i);
        inclusive_sums(columns + x, std::min(piece, width - x), out + x, x == 0 ? 0 : out[x - 1]);
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {
namespace {

HWY_EXPORT(add_to_columns);
HWY_EXPORT(sum_along_row);

template <class Sum>
void integrate(CpuBackend& backend, ConstPixels src, int channel, ImageView<Sum> dst, Summand summand) {
    // Every band but the last is read twice, so there are no more than threads.
    const int band_rows = std::max(ceil_div(src.size.height, backend.host_threads()), 64);
    const int width = src.size.width, bands = ceil_div(src.size.height, band_rows);
    const auto columns = backend.image<uint32_t>({width, bands});
    std::fill_n(columns.row(0), width, 0);
    backend.for_each_task(bands - 1, [&](int band) {
        std::fill_n(columns.row(band + 1), width, 0);
        for (int y = band * band_rows; y < (band + 1) * band_rows; ++y)
            HWY_DYNAMIC_DISPATCH(add_to_columns)(src, channel, y, summand, columns.row(band + 1));
    });
    for (int band = 2; band < bands; ++band)
        std::transform(columns.row(band), columns.row(band) + width, columns.row(band - 1), columns.row(band),
                       std::plus{});

    backend.for_each_task(bands, [&](int band) {
        uint32_t* sums = columns.row(band);
        for (int y = band * band_rows; y < std::min((band + 1) * band_rows, src.size.height); ++y) {
            HWY_DYNAMIC_DISPATCH(add_to_columns)(src, channel, y, summand, sums);
            if constexpr (sizeof(Sum) == sizeof(uint32_t))
                HWY_DYNAMIC_DISPATCH(sum_along_row)(sums, width, dst.row(y),
                                                    dst.row(std::min(y + 1, src.size.height - 1)));
            else
                inclusive_sums(sums, width, dst.row(y));
        }
    });
}

}  // namespace

void CpuBackend::integral(ConstPixels src, int channel, ImageView<uint32_t> dst) {
    integrate(*this, src, channel, dst, Summand::values);
}

void CpuBackend::integral(ConstPixels src, int channel, ImageView<uint64_t> dst, Summand summand) {
    integrate(*this, src, channel, dst, summand);
}

}  // namespace framelane::cpu
#endif
