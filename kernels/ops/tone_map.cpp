#include "kernels/ops/tone_map.hpp"

#include <algorithm>
#include <cstring>

namespace framelane {
namespace {

constexpr double reference_white = 203, pq_peak = 10000, display_gamma = 2.4;
constexpr double m1 = 2610.0 / 16384, m2 = 2523.0 / 32, c1 = 107.0 / 128, c2 = 2413.0 / 128,
                 c3 = 2392.0 / 128;

/// For each of `Primaries`. They follow from the primaries' chromaticities, and the last stands in BT.2407.
constexpr float gamuts[][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{1.2249F, -0.2249F, 0}, {-0.0421F, 1.0421F, 0}, {-0.0196F, -0.0786F, 1.0982F}},
    {{1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}}};

double pq_to_nits(double signal) {
    const double power = std::pow(signal, 1 / m2);
    return pq_peak * std::pow(std::max(power - c1, 0.0) / (c2 - c3 * power), 1 / m1);
}

double nits_to_pq(double nits) {
    const double power = std::pow(nits / pq_peak, m1);
    return std::pow((c1 + c2 * power) / (1 + c3 * power), m2);
}

double hlg_to_scene_light(double signal) {
    constexpr double a = 0.17883277, b = 0.28466892, c = 0.55991073;
    return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - c) / a) + b) / 12;
}

/// Leaves light below a knee alone, and bends the rest so that `peak` becomes the reference white.
double compress(double nits, double peak) {
    const double span = nits_to_pq(peak), top = nits_to_pq(reference_white) / span;
    const double knee = 1.5 * top - 0.5, signal = nits_to_pq(nits) / span;
    if (signal <= knee || knee >= 1) return nits;
    const double t = (signal - knee) / (1 - knee), t2 = t * t, t3 = t2 * t;
    return pq_to_nits(
        span * ((2 * t3 - 3 * t2 + 1) * knee + (t3 - 2 * t2 + t) * (1 - knee) + (3 * t2 - 2 * t3) * top));
}

}  // namespace

std::unique_ptr<ToneCurves> ToneCurves::make(Transfer transfer, Primaries primaries, double peak) {
    const bool hlg = transfer == Transfer::hlg;
    auto curves = std::make_unique<ToneCurves>();
    std::memcpy(curves->to_bt709, gamuts[static_cast<int>(primaries)], sizeof(curves->to_bt709));
    for (int i = 0; i < steps; ++i) {
        const double position = i / (steps - 1.0), light = std::max(position * position, 1e-9);
        curves->encoded[i] = static_cast<uint8_t>(std::lround(255 * std::pow(light, 1 / display_gamma)));
        if (transfer == Transfer::sdr) {
            curves->light[i] = static_cast<float>(std::pow(position, display_gamma));
            curves->system_gain[i] = curves->compression[i] = 1;
            continue;
        }
        curves->light[i] = static_cast<float>(hlg ? hlg_to_scene_light(position)
                                                  : std::min(pq_to_nits(position) / peak, 1.0));
        curves->system_gain[i] = static_cast<float>(hlg ? std::pow(light, 0.2) : 1);
        curves->compression[i] = static_cast<float>(compress(light * peak, peak) / reference_white / light);
    }
    return curves;
}

}  // namespace framelane
