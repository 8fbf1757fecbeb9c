// The mean of squares: sums slide down the columns. Along a row, doubling adds up those of small squares, and
// prefix sums those of large ones.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/prefix_sums.hpp"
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

void small_box_band(ConstPixels src, Pixels dst, int radius, Border border, int top, int bottom) {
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

void divide_row(const uint32_t* HWY_RESTRICT ends, const uint32_t* HWY_RESTRICT starts, uint32_t area,
                int length, uint8_t* HWY_RESTRICT out) {
    // A float's quotient is at most 1 off, and the remainder says which way.
    const float twice_reciprocal = 2 / static_cast<float>(area);
    for (ptrdiff_t x = 0; x < length; ++x) {
        const uint32_t sum = ends[x] - starts[x] + area / 2;
        const auto guess =
            static_cast<int>(static_cast<float>(static_cast<int>(sum >> 1)) * twice_reciprocal);
        const auto remainder = static_cast<int>(sum - guess * area);
        out[x] = static_cast<uint8_t>(guess + (remainder >= static_cast<int>(area) ? 1 : 0) -
                                      (remainder < 0 ? 1 : 0));
    }
}

template <int Channels>
void large_box_band(ConstPixels src, Pixels dst, int radius, Border border, int top, int bottom) {
    const int side = 2 * radius + 1, length = src.row_length(), halo = radius * Channels,
              padded = length + 2 * halo;
    std::vector<uint32_t> padded_columns(padded), prefix_row(padded + Channels);
    uint32_t *HWY_RESTRICT columns = &padded_columns[halo], *HWY_RESTRICT prefixes = prefix_row.data();
    const auto row_at = [&](int y) HWY_ATTR { return src.row(border_index(y, src.size.height, border)); };
    std::vector<std::pair<int, int>> repeats;
    for (int i = 1; i <= radius; ++i)
        for (const int x : {-i, src.size.width - 1 + i})
            repeats.emplace_back(x * Channels, border_index(x, src.size.width, border) * Channels);

    for (int y = top - radius - 1; y < top + radius; ++y) {
        const uint8_t* HWY_RESTRICT entering = row_at(y);
        for (ptrdiff_t x = 0; x < length; ++x) columns[x] += entering[x];
    }
    for (int y = top; y < bottom; ++y) {
        const uint8_t *HWY_RESTRICT entering = row_at(y + radius),
                                    *HWY_RESTRICT leaving = row_at(y - radius - 1);
        for (ptrdiff_t x = 0; x < length; ++x) columns[x] += entering[x] - leaving[x];
        for (const auto& [outside, inside] : repeats)
            std::copy_n(columns + inside, Channels, columns + outside);
        if constexpr (Channels == 1)
            inclusive_sums(columns - halo, padded, prefixes + 1);
        else
            for (ptrdiff_t x = 0; x < padded; ++x) prefixes[x + Channels] = prefixes[x] + columns[x - halo];
        divide_row(prefixes + side * Channels, prefixes, side * side, length, dst.row(y));
    }
}

void box_band(ConstPixels src, Pixels dst, int radius, Border border, int top, int bottom) {
    if (radius >= 1 && radius <= max_direct_box_radius)
        return small_box_band(src, dst, radius, border, top, bottom);
    (src.channels == 1 ? large_box_band<1> : large_box_band<4>)(src, dst, radius, border, top, bottom);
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
