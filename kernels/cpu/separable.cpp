// Both passes keep neighbouring 16-bit values side by side in 32-bit words, so that one multiply-add
// applies two taps.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"
#include "kernels/cpu/smoothing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/separable.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::ScalableTag<int32_t>;

hn::Vec<Words> multiply_pairs(hn::Vec<Words> values, hn::Vec<Words> taps) {
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](auto word) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(word)); };
    return hn::Add(hn::Mul(low(values), low(taps)),
                   hn::Mul(hn::ShiftRight<16>(values), hn::ShiftRight<16>(taps)));
#else
    const Words d;
    const hn::Repartition<int16_t, Words> halves;
    auto odd = hn::Zero(d);
    const auto even = hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, values), hn::BitCast(halves, taps),
                                                    hn::Zero(d), odd);
    return hn::RearrangeToOddPlusEven(even, odd);
#endif
}

/// Hands `use` each vector of rounded sums with its place, up to four vectors beyond `length`.
template <class Use>
HWY_INLINE void weigh(std::span<const int32_t* const> sources, const int32_t* taps, int shift, int length,
                      Use use) {
    const Words d;
    constexpr int lanes = hn::MaxLanes(d);
    const auto half = hn::Set(d, 1 << shift >> 1);
    for (int x = 0; x < length; x += 4 * lanes) {
        hn::Vec<Words> sums[4] = {half, half, half, half};
        for (size_t tap = 0; tap < sources.size(); ++tap) {
            const auto pair = hn::Set(d, taps[tap]);
            UNROLL
            for (int i = 0; i < 4; ++i)
                sums[i] = hn::Add(sums[i], multiply_pairs(hn::LoadU(d, sources[tap] + x + i * lanes), pair));
        }
        UNROLL
        for (int i = 0; i < 4; ++i) use(x + i * lanes, hn::ShiftRightSame(sums[i], shift));
    }
}

void pair_bytes(const uint8_t* HWY_RESTRICT bytes, int step, int length, int32_t* HWY_RESTRICT out) {
    for (int x = 0; x < length; ++x) out[x] = bytes[x] | bytes[x + step] << 16;
}

/// Pairs a row's results with those of the row above.
void filter_along_row(std::span<const int32_t* const> sources, const int32_t* taps, FilterScaling scaling,
                      int length, const int32_t* above, int32_t* out) {
    weigh(sources, taps, scaling.row_shift, length, [=](int x, hn::Vec<Words> value) HWY_ATTR {
        const Words d;
        const auto upper = hn::BitCast(hn::RebindToUnsigned<Words>{}, hn::LoadU(d, above + x));
        hn::StoreU(hn::Or(hn::BitCast(d, hn::ShiftRight<16>(upper)), hn::ShiftLeft<16>(value)), d, out + x);
    });
}

void filter_down_columns(std::span<const int32_t* const> sources, const int32_t* taps, FilterScaling scaling,
                         int length, uint8_t* out) {
    weigh(sources, taps, scaling.column_shift, length, [=](int x, hn::Vec<Words> value) HWY_ATTR {
        const hn::Rebind<uint8_t, Words> bytes;
        const auto level =
            hn::Add(scaling.absolute ? hn::Abs(value) : value, hn::Set(Words{}, scaling.offset));
        hn::StoreU(hn::DemoteTo(bytes, level), bytes, out + x);
    });
}

void filter_band(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                 int bottom) {
    // The ring of rows stays in a near cache, yet rows are long enough to be prefetched.
    const int block_bytes = filter.column_radius() <= 16 ? 2048 : 512, stride = block_bytes + 16;
    const int channels = src.channels, reach = filter.row_radius(), radius = filter.column_radius();
    const int ring_rows = 2 * radius + 2, padded_bytes = block_bytes + (2 * reach + 2) * channels + row_slack;
    std::vector<uint8_t> bytes(padded_bytes);
    std::vector<int32_t> pairs(padded_bytes), ring(static_cast<size_t>(ring_rows) * stride);
    const auto ring_row = [&](int y) HWY_ATTR { return &ring[(y - top + ring_rows) % ring_rows * stride]; };

    std::vector<int32_t> row_taps, column_taps;
    std::vector<const int32_t*> row_sources, column_sources(radius + 1);
    for (int i = 0; i <= reach; ++i) {
        row_taps.push_back(tap_pair(filter.row, 2 * i));
        row_sources.push_back(&pairs[2 * i * channels]);
    }
    for (int i = 0; i <= radius; ++i) column_taps.push_back(tap_pair(filter.column, 2 * i - 1));

    for (int left = 0; left < src.size.width; left += block_bytes / channels) {
        const int right = std::min(left + block_bytes / channels, src.size.width),
                  length = (right - left) * channels;
        for (int y = top - radius; y < bottom + radius; ++y) {
            read_row(src, y, left - reach, right + reach, border, bytes.data());
            pair_bytes(bytes.data(), channels, round_up(length + 2 * reach * channels, 64), pairs.data());
            filter_along_row(row_sources, row_taps.data(), filter.scaling, length, ring_row(y - 1),
                             ring_row(y));
            if (y < top + radius) continue;
            for (int i = 0; i <= radius; ++i) column_sources[i] = ring_row(y - 2 * (radius - i));
            uint8_t* out = &dst(left, y - radius, 0);
            const bool overruns = length % (4 * hn::MaxLanes(Words{})) != 0;
            filter_down_columns(column_sources, column_taps.data(), filter.scaling, length,
                                overruns ? bytes.data() : out);
            if (overruns) std::copy_n(bytes.data(), length, out);
        }
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(filter_band);

void CpuBackend::separable_filter(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border) {
    for_each_band(src.size, filter.column_radius(), [&](int top, int bottom) {
        if (!try_smoothing(src, dst, filter, border, top, bottom))
            HWY_DYNAMIC_DISPATCH(filter_band)(src, dst, filter, border, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
