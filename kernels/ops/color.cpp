#include "kernels/ops/color.hpp"

#include <cmath>

namespace framelane {
namespace {

int fixed(double value, int bits) {
    return static_cast<int>(std::lround(std::ldexp(value, bits)));
}

}  // namespace

YuvMatrix YuvMatrix::make(LumaWeights weights, bool full_range, int depth) {
    const int unit = 1 << (depth - 8);
    const int full_span = (1 << depth) - 1;
    const double luma_gain = 255.0 / (full_range ? full_span : 219 * unit);
    const double chroma_gain = 255.0 / (full_range ? full_span : 224 * unit);
    const double green = 1 - weights.red - weights.blue;
    const double from_v = 2 * (1 - weights.red) * chroma_gain, from_u = 2 * (1 - weights.blue) * chroma_gain;
    return {.luma = {full_range ? 0 : 16 * unit, fixed(luma_gain, yuv_bits), full_span},
            .neutral = 128 * unit,
            .r_from_v = fixed(from_v, yuv_bits),
            .g_from_u = fixed(-from_u * weights.blue / green, yuv_bits),
            .g_from_v = fixed(-from_v * weights.red / green, yuv_bits),
            .b_from_u = fixed(from_u, yuv_bits)};
}

YuvMatrix YuvMatrix::make(const ColorCoding& coding) {
    const YuvMatrix matrix = make(coding.weights, coding.is_full_range, coding.depth);
    return coding.model == ColorModel::rgb ? YuvMatrix{.luma = matrix.luma} : matrix;
}

RgbMatrix RgbMatrix::make(LumaWeights weights) {
    const double red = weights.red, blue = weights.blue, green = 1 - red - blue;
    const auto row = [](double r, double g, double b, double span) {
        return WideRgb{fixed(r * span / 255, 16), fixed(g * span / 255, 16), fixed(b * span / 255, 16)};
    };
    return {row(red, green, blue, 219), row(-red, -green, 1 - blue, 112 / (1 - blue)),
            row(1 - red, -green, -blue, 112 / (1 - red))};
}

}  // namespace framelane
