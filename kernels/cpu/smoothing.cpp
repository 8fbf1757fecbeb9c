// Separable filters whose taps are symmetric and not negative, such as the Gaussian. The two values under
// equal taps are added first, in 16 bits, which halves the multiplications and gives the same bytes.
#include "kernels/cpu/smoothing.hpp"

#include <array>
#include <numeric>
#include <ranges>

#include "kernels/cpu/rows.hpp"
#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/smoothing.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR
bool smooth_band(ConstPixels /*src*/, Pixels /*dst*/, const SeparableFilter& /*filter*/, Border /*border*/,
                 int /*top*/, int /*bottom*/) {
    return false;
}
#else
namespace hn = hwy::HWY_NAMESPACE;
using Halves = hn::ScalableTag<int16_t>;
using Words = hn::ScalableTag<int32_t>;
constexpr int lanes = hn::MaxLanes(Halves{});

/// A row's results are kept less this, so that the sum of two still fits.
constexpr int bias = 1 << 14;

struct Pass {
    std::vector<int32_t> tap_pairs;  ///< From the centre outward.
    int radius, start, shift;

    Pass(std::span<const int16_t> taps, int first_sum, int final_shift)
        : radius(static_cast<int>(taps.size() / 2)),
          start(first_sum + (1 << final_shift >> 1)),
          shift(final_shift) {
        for (int i = 0; i <= radius; i += 2) tap_pairs.push_back(tap_pair(taps, radius + i));
    }
};

/// Calls `store(x, results)` along a row. `load(i, x)` gives the values `i` taps from the centre. With a
/// `Radius` other than 0, the loop over taps is unrolled.
template <int Radius, class Load, class Store>
HWY_INLINE void run_pass(const Pass& pass, int length, Load load, Store store) {
    const Halves halves;
    const Words words;
    const int radius = Radius > 0 ? Radius : pass.radius;
    const auto start = hn::Set(words, pass.start), shift = hn::Set(words, pass.shift);
    const int32_t* HWY_RESTRICT taps = pass.tap_pairs.data();
    for (ptrdiff_t x = 0; x < length; x += lanes) {
        auto lower = start, upper = start, more_lower = hn::Zero(words), more_upper = more_lower;
        const auto folded = [&](int i) HWY_ATTR { return hn::Add(load(-i, x), load(i, x)); };
        const auto add = [&](int i, auto near, auto far) HWY_ATTR {
            const auto pair = hn::BitCast(halves, hn::Set(words, taps[i / 2]));
            lower = hn::ReorderWidenMulAccumulate(words, hn::InterleaveLower(halves, near, far), pair, lower,
                                                  more_lower);
            upper = hn::ReorderWidenMulAccumulate(words, hn::InterleaveUpper(halves, near, far), pair, upper,
                                                  more_upper);
        };
        add(0, load(0, x), folded(1));
        for (int i = 2; i < radius; i += 2) add(i, folded(i), folded(i + 1));
        if (radius % 2 == 0) add(radius, folded(radius), hn::Zero(halves));
        store(x, hn::ReorderDemote2To(halves, hn::Shr(hn::RearrangeToOddPlusEven(lower, more_lower), shift),
                                      hn::Shr(hn::RearrangeToOddPlusEven(upper, more_upper), shift)));
    }
}

template <int Radius>
void smooth_rows(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                 int bottom) {
    const Halves halves;
    const hn::Rebind<uint8_t, Halves> bytes;
    const Pass across(filter.row, -(bias << filter.scaling.row_shift), filter.scaling.row_shift);
    const Pass down(filter.column, bias * std::accumulate(filter.column.begin(), filter.column.end(), 0),
                    filter.scaling.column_shift);
    // The ring of rows stays in the second cache. Long rows matter more than the first.
    const int channels = src.channels, side = 2 * down.radius + 1;
    constexpr int most_ring_values = 1 << 17;
    const int block_bytes = round_up(std::min(src.row_length(), most_ring_values / side), 64),
              stride = block_bytes + 32;
    std::vector<uint8_t> padded(block_bytes + 2 * across.radius * channels + row_slack);
    const auto ring = hwy::AllocateAligned<int16_t>(static_cast<size_t>(side) * stride);
    std::vector<int16_t*> rows(side);
    for (int i = 0; i < side; ++i) rows[i] = &ring[static_cast<size_t>(i) * stride];

    for (int left = 0; left < src.size.width; left += block_bytes / channels) {
        const int right = std::min(left + block_bytes / channels, src.size.width),
                  length = (right - left) * channels;
        for (int y = top - down.radius; y < bottom + down.radius; ++y) {
            read_row(src, y, left - across.radius, right + across.radius, border, padded.data());
            std::ranges::rotate(rows, rows.begin() + 1);
            const uint8_t *centre = &padded[across.radius * channels],
                          *next_in = &src(left, std::clamp(y + 1, 0, src.size.height - 1), 0);
            const uint8_t* next_out = &dst(left, std::max(y - down.radius, top), 0);
            run_pass<Radius>(
                across, length,
                [=](int i, ptrdiff_t x)
                    HWY_ATTR { return hn::PromoteTo(halves, hn::LoadU(bytes, centre + x + i * channels)); },
                [=, newest = rows.back()](ptrdiff_t x, auto results) HWY_ATTR {
                    hwy::Prefetch(next_out + x);
                    hn::Store(results, halves, newest + x);
                });
            if (y < top + down.radius) continue;
            uint8_t* out = length % lanes == 0 ? &dst(left, y - down.radius, 0) : padded.data();
            run_pass<Radius>(
                down, length,
                [=, middle = &rows[down.radius]](int i, ptrdiff_t x)
                    HWY_ATTR { return hn::Load(halves, middle[i] + x); },
                [=](ptrdiff_t x, auto results) HWY_ATTR {
                    hwy::Prefetch(next_in + x);
                    hn::StoreU(hn::DemoteTo(bytes, results), bytes, out + x);
                });
            if (out == padded.data()) std::copy_n(out, length, &dst(left, y - down.radius, 0));
        }
    }
}

bool smooth_band(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                 int bottom) {
    constexpr std::array by_radius{smooth_rows<0>, smooth_rows<1>, smooth_rows<2>, smooth_rows<3>};
    const int radius = filter.row_radius();
    by_radius.at(radius == filter.column_radius() && radius <= 3 ? radius : 0)(src, dst, filter, border, top,
                                                                               bottom);
    return true;
}
#endif

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(smooth_band);

bool try_smoothing(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                   int bottom) {
    const auto smooths = [](const std::vector<int16_t>& taps) {
        return taps.size() > 1 && std::ranges::equal(taps, taps | std::views::reverse) &&
               std::ranges::min(taps) >= 0;
    };
    return smooths(filter.row) && smooths(filter.column) && filter.scaling.offset == 0 &&
           HWY_DYNAMIC_DISPATCH(smooth_band)(src, dst, filter, border, top, bottom);
}

}  // namespace framelane::cpu
#endif
