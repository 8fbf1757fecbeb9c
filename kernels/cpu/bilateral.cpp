// The bilateral filter, with a pixel in each 32-bit lane.
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/bilateral.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::ScalableTag<int32_t>;

template <int Colors>
HWY_INLINE void load_colors(const uint8_t* pixels, hn::Vec<Words> (&colors)[Colors]) {
    const Words d;
    if constexpr (Colors == 1) {
        colors[0] = hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, Words>{}, pixels));
    } else {
        const auto words = hn::LoadU(d, reinterpret_cast<const int32_t*>(pixels));
        UNROLL
        for (int c = 0; c < Colors; ++c)
            colors[c] = hn::And(hn::ShiftRightSame(words, 8 * c), hn::Set(d, 255));
    }
}

template <int Colors>
void smooth_row(const BilateralFilter& filter, const uint8_t* centres,
                const std::vector<const uint8_t*>& sources, int width, uint8_t* out) {
    const Words d;
    constexpr int lanes = hn::MaxLanes(d), channels = Colors == 1 ? 1 : 4;
    const auto half = hn::Set(d, 1 << (BilateralFilter::weight_bits - 1));
    for (int x = 0; x < width; x += lanes) {
        hn::Vec<Words> centre[Colors], pixel[Colors], sums[Colors], total = hn::Zero(d);
        load_colors(centres + x * channels, centre);
        for (auto& sum : sums) sum = hn::Zero(d);
        for (size_t tap = 0; tap < sources.size(); ++tap) {
            load_colors(sources[tap] + x * channels, pixel);
            auto difference = hn::Zero(d);
            for (int c = 0; c < Colors; ++c)
                difference = hn::Add(difference, hn::Abs(hn::Sub(pixel[c], centre[c])));
            const auto product = hn::Mul(hn::GatherIndex(d, filter.likeness.data(), difference),
                                         hn::Set(d, filter.taps[tap].weight));
            const auto weight = hn::ShiftRight<BilateralFilter::weight_bits>(hn::Add(product, half));
            total = hn::Add(total, weight);
            for (int c = 0; c < Colors; ++c) sums[c] = hn::Add(sums[c], hn::Mul(weight, pixel[c]));
        }
        int32_t totals[lanes], weighted[Colors][lanes];
        hn::StoreU(total, d, totals);
        for (int c = 0; c < Colors; ++c) hn::StoreU(sums[c], d, weighted[c]);
        for (int i = 0; i < std::min(lanes, width - x); ++i)
            for (int c = 0; c < channels; ++c)
                out[(x + i) * channels + c] =
                    c < Colors ? static_cast<uint8_t>((weighted[c][i] + totals[i] / 2) / totals[i]) : 255;
    }
}

void smooth_band(ConstPixels src, Pixels dst, const BilateralFilter& filter, int top, int bottom) {
    RowWindow window(src, filter.radius, Border::reflect);
    std::vector<const uint8_t*> sources;
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        sources.clear();
        for (const auto& tap : filter.taps) sources.push_back(window.row(tap.dy) + tap.dx * src.channels);
        (src.channels == 1 ? smooth_row<1> : smooth_row<3>)(filter, window.row(0), sources, src.size.width,
                                                            dst.row(y));
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(smooth_band);

void CpuBackend::bilateral(ConstPixels src, Pixels dst, const BilateralFilter& filter) {
    for_each_band(src.size, 0, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(smooth_band)(src, dst, filter, top, bottom);
    });
}

}  // namespace framelane::cpu
#endif
