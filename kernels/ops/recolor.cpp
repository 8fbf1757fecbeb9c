#include "kernels/ops/recolor.hpp"

#include <array>
#include <cmath>

namespace framelane {
namespace {

using Vector = std::array<double, 3>;

struct Span {
    double zero, length;
};

Span span_of(const ColorCoding& coding, int component) {
    const double unit = 1 << (coding.depth - 8), top = (1 << coding.depth) - 1;
    const bool is_chroma = coding.model == ColorModel::yuv && component > 0;
    if (coding.is_full_range) return {is_chroma ? 128 * unit : 0, top};
    return is_chroma ? Span{128 * unit, 224 * unit} : Span{16 * unit, 219 * unit};
}

Vector rgb_of(Vector samples, const ColorCoding& coding) {
    for (int i = 0; i < 3; ++i)
        samples[i] = (samples[i] - span_of(coding, i).zero) / span_of(coding, i).length;
    if (coding.model == ColorModel::rgb) return samples;
    const auto [y, u, v] = samples;
    if (coding.model == ColorModel::gray) return {y, y, y};
    const LumaWeights weights = coding.weights;
    const double red = y + 2 * (1 - weights.red) * v, blue = y + 2 * (1 - weights.blue) * u;
    return {red, (y - weights.red * red - weights.blue * blue) / (1 - weights.red - weights.blue), blue};
}

Vector samples_of(Vector rgb, const ColorCoding& coding) {
    const LumaWeights weights = coding.weights;
    const auto [red, green, blue] = rgb;
    const double y = weights.red * red + (1 - weights.red - weights.blue) * green + weights.blue * blue;
    Vector samples = coding.model == ColorModel::rgb ? rgb
                                                     : Vector{y, (blue - y) / (2 * (1 - weights.blue)),
                                                              (red - y) / (2 * (1 - weights.red))};
    for (int i = 0; i < 3; ++i) samples[i] = samples[i] * span_of(coding, i).length + span_of(coding, i).zero;
    return samples;
}

}  // namespace

ColorTransform ColorTransform::between(const ColorCoding& from, const ColorCoding& to) {
    // No gain reaches four times the ratio of the depths.
    ColorTransform result{.bits = 28 + from.depth - to.depth, .top = (1 << to.depth) - 1};
    const Vector origin = samples_of(rgb_of({}, from), to);
    for (int in = 0; in < 3; ++in) {
        Vector step{};
        step[in] = 1;
        const Vector moved = samples_of(rgb_of(step, from), to);
        for (int out = 0; out < 3; ++out)
            result.gains[out][in] =
                static_cast<int>(std::lround(std::ldexp(moved[out] - origin[out], result.bits)));
        result.offsets[in] = std::llround(std::ldexp(origin[in] + 0.5, result.bits));
    }
    return result;
}

}  // namespace framelane
