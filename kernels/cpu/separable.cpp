// Both passes keep neighbouring 16-bit values side by side in 32-bit words, so that one multiply-add
// applies two taps.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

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

/// May read and write up to four vectors beyond `length`.
void weigh(std::span<const int32_t* const> sources, const int32_t* taps, int length, int32_t* out) {
    const Words d;
    constexpr int lanes = hn::MaxLanes(d);
    for (int x = 0; x < length; x += 4 * lanes) {
        hn::Vec<Words> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
        for (size_t tap = 0; tap < sources.size(); ++tap) {
            const auto pair = hn::Set(d, taps[tap]);
            UNROLL
            for (int i = 0; i < 4; ++i)
                sums[i] = hn::Add(sums[i], multiply_pairs(hn::LoadU(d, sources[tap] + x + i * lanes), pair));
        }
        UNROLL
        for (int i = 0; i < 4; ++i) hn::StoreU(sums[i], d, out + x + i * lanes);
    }
}

void pair_bytes(const uint8_t* HWY_RESTRICT bytes, int step, int length, int32_t* HWY_RESTRICT out) {
    for (int x = 0; x < length; ++x) out[x] = bytes[x] | bytes[x + step] << 16;
}

/// Pairs a row's results with those of the row above.
void pair_rows(const int32_t* above, const int32_t* HWY_RESTRICT sums, FilterScaling scaling, int length,
               int32_t* out) {
    for (int x = 0; x < length; ++x)
        out[x] = static_cast<int32_t>(static_cast<uint32_t>(above[x]) >> 16 |
                                      static_cast<uint32_t>(scaling.after_rows(sums[x])) << 16);
}

void finish_row(const int32_t* HWY_RESTRICT sums, FilterScaling scaling, int length,
                uint8_t* HWY_RESTRICT out) {
    const Words d;
    const hn::Rebind<uint8_t, Words> bytes;
    constexpr int lanes = hn::MaxLanes(d);
    const auto half = hn::Set(d, 1 << scaling.column_shift >> 1), offset = hn::Set(d, scaling.offset);
    int x = 0;
    for (; x + lanes <= length; x += lanes) {
        const auto value = hn::ShiftRightSame(hn::Add(hn::LoadU(d, sums + x), half), scaling.column_shift);
        hn::StoreU(hn::DemoteTo(bytes, hn::Add(scaling.absolute ? hn::Abs(value) : value, offset)), bytes,
                   out + x);
    }
    for (; x < length; ++x) out[x] = saturate(scaling.after_columns(sums[x]));
}

void filter_band(ConstPixels src, Pixels dst, const SeparableFilter& filter, Border border, int top,
                 int bottom) {
    // The ring of rows stays in a near cache, yet rows are long enough to be prefetched.
    const int block_bytes = filter.column_radius() <= 16 ? 2048 : 512, stride = block_bytes + 16;
    const int channels = src.channels, reach = filter.row_radius(), radius = filter.column_radius();
    const int ring_rows = 2 * radius + 2, padded_bytes = block_bytes + (2 * reach + 2) * channels + row_slack;
    std::vector<uint8_t> bytes(padded_bytes);
    std::vector<int32_t> pairs(padded_bytes), sums(block_bytes),
        ring(static_cast<size_t>(ring_rows) * stride);
    const auto ring_row = [&](int y) HWY_ATTR { return &ring[(y - top + ring_rows) % ring_rows * stride]; };

    std::vector<int32_t> row_taps, column_taps;
    std::vector<const int32_t*> row_sources, column_sources(radius + 1);
    for (int i = 0; i <= reach; ++i)
        row_taps.push_back(tap_pair(filter.row, 2 * i)), row_sources.push_back(&pairs[2 * i * channels]);
    for (int i = 0; i <= radius; ++i) column_taps.push_back(tap_pair(filter.column, 2 * i - 1));

    for (int left = 0; left < src.size.width; left += block_bytes / channels) {
        const int right = std::min(left + block_bytes / channels, src.size.width),
                  length = (right - left) * channels;
        for (int y = top - radius; y < bottom + radius; ++y) {
            read_row(src, y, left - reach, right + reach, border, bytes.data());
            pair_bytes(bytes.data(), channels, round_up(length + 2 * reach * channels, 64), pairs.data());
            weigh(row_sources, row_taps.data(), length, sums.data());
            pair_rows(ring_row(y - 1), sums.data(), filter.scaling, length, ring_row(y));
            if (y < top + radius) continue;
            for (int i = 0; i <= radius; ++i) column_sources[i] = ring_row(y - 2 * (radius - i));
            weigh(column_sources, column_taps.data(), length, sums.data());
            finish_row(sums.data(), filter.scaling, length, &dst(left, y - radius, 0));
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
        HWY_DYNAMIC_DISPATCH(filter_band)(src, dst, filter, border, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
