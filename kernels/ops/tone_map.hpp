// High dynamic range to SDR, through tables so that no pixel needs a power or a logarithm.
#pragma once

#include <cmath>
#include <memory>

#include "kernels/ops/color.hpp"

namespace framelane {

enum class Transfer : uint8_t { sdr, pq, hlg };
enum class Primaries : uint8_t { usual, p3, wide };  ///< Of BT.709, Display P3 and BT.2020.

/// Follows BT.2100 to displayed light, compresses highlights with the EETF of BT.2390 so that the peak lands
/// on the reference white of BT.2408, and encodes for a BT.1886 display. Light is relative to the peak, and
/// tables that take light are indexed by its square root.
struct ToneCurves {
    static constexpr int steps = 4096;

    float light[steps];        ///< By signal.
    float system_gain[steps];  ///< HLG's OOTF, by luminance; 1 for PQ.
    float compression[steps];  ///< By the brightest component, so that hue is kept.
    uint8_t encoded[steps];    ///< By light relative to SDR white.
    float to_bt709[3][3];      ///< From the video's primaries, in linear light.

    /// `peak` is the brightest light that the video holds, in cd/m². For SDR only the primaries change.
    static std::unique_ptr<ToneCurves> make(Transfer transfer, Primaries primaries, double peak);
};

template <class Sample>
struct ToneMap {
    YuvPlanes<Sample> src;
    ImageView<Rgba> dst;
    const ToneCurves* curves;  ///< In device memory.

    HOST_DEVICE static int index_of(float light) {
        return static_cast<int>(rintf(sqrtf(clamped(light, 0.0F, 1.0F)) * (ToneCurves::steps - 1)));
    }
    HOST_DEVICE float light_of(int wide) const {
        constexpr int per_step = (255 << yuv_bits) / (ToneCurves::steps - 1);
        return curves->light[clamped((wide + per_step / 2) / per_step, 0, ToneCurves::steps - 1)];
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const WideRgb signal = src.rgb(x, y);
        const float r = light_of(signal.r), g = light_of(signal.g), b = light_of(signal.b);
        float gain = curves->system_gain[index_of(0.2627F * r + 0.6780F * g + 0.0593F * b)];
        gain *= curves->compression[index_of(gain * greater(r, greater(g, b)))];
        const auto shown = [&](const float* shares) {
            return curves->encoded[index_of(gain * (shares[0] * r + shares[1] * g + shares[2] * b))];
        };
        dst(x, y) = {shown(curves->to_bt709[0]), shown(curves->to_bt709[1]), shown(curves->to_bt709[2]), 255};
    }
};

}  // namespace framelane
