// The mean of small squares: sums slide down the columns, and doubling adds them up along a row.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/box.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

void add_rows(const uint16_t* first, const uint16_t* second, int length, uint16_t* out) {
    for (int x = 0; x < length; ++x) out[x] = static_cast<uint16_t>(first[x] + second[x]);
}

void box_band(ConstPixels src, Pixels dst, int radius, Border border, int top, int bottom) {
    const int side = 2 * radius + 1, step = src.channels, length = src.row_length(),
              padded = length + 2 * radius * step;
    const auto area = static_cast<uint32_t>(side * side), reciprocal = ceil_div(1U << 24, area);
    std::vector<uint16_t> column_sums(padded), runs(padded), totals(length);
    uint16_t* HWY_RESTRICT columns = column_sums.data();
    RowWindow window(src, radius, border);
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        for (int dy = y == top ? -radius : radius; dy <= radius; ++dy) {
            const uint8_t* HWY_RESTRICT entering = window.row(dy) - radius * step;
            for (int x = 0; x < padded; ++x) columns[x] = static_cast<uint16_t>(columns[x] + entering[x]);
        }
        // Each set bit of `side` adds a run of that many columns.
        const uint16_t *run = columns, *total = columns;
        for (int width = 2, covered = 1; width <= side; width *= 2) {
            add_rows(run, run + width / 2 * step, padded - (width - 1) * step, runs.data());
            run = runs.data();
            if ((side & width) == 0) continue;
            add_rows(total, run + covered * step, length, totals.data());
            total = totals.data();
            covered += width;
        }
        uint8_t* HWY_RESTRICT out = dst.row(y);
        for (int x = 0; x < length; ++x)
            out[x] = static_cast<uint8_t>((total[x] + area / 2) * reciprocal >> 24);
        const uint8_t* HWY_RESTRICT leaving = window.row(-radius) - radius * step;
        for (int x = 0; x < padded; ++x) columns[x] = static_cast<uint16_t>(columns[x] - leaving[x]);
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(box_band);

void CpuBackend::box_mean(ConstPixels src, Pixels dst, int radius, Border border) {
    for_each_band(src.size, radius, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(box_band)(src, dst, radius, border, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
