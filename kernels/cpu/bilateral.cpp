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

/// The weighted mean of a vector of pixels, as it builds up.
template <int Colors>
struct Mean {
    static constexpr int lanes = hn::MaxLanes(Words{}), channels = Colors == 1 ? 1 : 4;
    hn::Vec<Words> centre[Colors], sums[Colors], total;

    HWY_INLINE void start(const uint8_t* pixels) {
        load_colors(pixels, centre);
        total = hn::Zero(Words{});
        for (auto& sum : sums) sum = total;
    }

    HWY_INLINE hn::Vec<Words> difference(const uint8_t* pixels) const {
        hn::Vec<Words> colors[Colors], sum = hn::Zero(Words{});
        load_colors(pixels, colors);
        for (int c = 0; c < Colors; ++c) sum = hn::Add(sum, hn::Abs(hn::Sub(colors[c], centre[c])));
        return sum;
    }

    HWY_INLINE void add(const uint8_t* pixels, hn::Vec<Words> weight) {
        hn::Vec<Words> colors[Colors];
        load_colors(pixels, colors);
        total = hn::Add(total, weight);
        for (int c = 0; c < Colors; ++c) sums[c] = hn::Add(sums[c], hn::Mul(weight, colors[c]));
    }

    HWY_INLINE void write(int count, uint8_t* out) const {
        int32_t totals[lanes], means[Colors][lanes];
        hn::StoreU(total, Words{}, totals);
        for (int c = 0; c < Colors; ++c) {
            hn::StoreU(hn::Add(sums[c], hn::ShiftRight<1>(total)), Words{}, means[c]);
            // Doubles divide these exactly, and unlike integers they do so in vectors.
            for (int i = 0; i < lanes; ++i)
                means[c][i] = static_cast<int>(static_cast<double>(means[c][i]) / totals[i]);
        }
        for (int i = 0; i < std::min(lanes, count); ++i)
            for (int c = 0; c < channels; ++c)
                out[i * channels + c] = c < Colors ? static_cast<uint8_t>(means[c][i]) : 255;
    }
};

/// A gather waits for its register's last value, so several vectors are worked on side by side.
template <int Colors, int Vectors>
void smooth_row(const BilateralFilter& filter, const uint8_t* centres,
                const std::vector<const uint8_t*>& sources, int width, uint8_t* out) {
    const Words d;
    constexpr int lanes = Mean<Colors>::lanes, channels = Mean<Colors>::channels;
    const auto half = hn::Set(d, 1 << (BilateralFilter::weight_bits - 1));
    for (int x = 0; x < width; x += Vectors * lanes) {
        const auto offset = [x](int vector) HWY_ATTR { return (x + vector * lanes) * channels; };
        Mean<Colors> means[Vectors];
        UNROLL
        for (int v = 0; v < Vectors; ++v) means[v].start(centres + offset(v));
        for (size_t tap = 0; tap < sources.size(); ++tap) {
            hn::Vec<Words> likeness[Vectors];
            UNROLL
            for (int v = 0; v < Vectors; ++v)
                likeness[v] =
                    hn::GatherIndex(d, filter.likeness.data(), means[v].difference(sources[tap] + offset(v)));
            UNROLL
            for (int v = 0; v < Vectors; ++v) {
                const auto product = hn::Mul(likeness[v], hn::Set(d, filter.taps[tap].weight));
                means[v].add(sources[tap] + offset(v),
                             hn::ShiftRight<BilateralFilter::weight_bits>(hn::Add(product, half)));
            }
        }
        UNROLL
        for (int v = 0; v < Vectors; ++v)
            if (const int left = width - x - v * lanes; left > 0) means[v].write(left, out + offset(v));
    }
}

void smooth_band(ConstPixels src, Pixels dst, const BilateralFilter& filter, int top, int bottom) {
    RowWindow window(src, filter.radius, Border::reflect);
    std::vector<const uint8_t*> sources;
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        sources.clear();
        for (const auto& tap : filter.taps) sources.push_back(window.row(tap.dy) + tap.dx * src.channels);
        (src.channels == 1 ? smooth_row<1, 4> : smooth_row<3, 2>)(filter, window.row(0), sources,
                                                                  src.size.width, dst.row(y));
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
