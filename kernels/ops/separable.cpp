#include "kernels/ops/separable.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "kernels/error.hpp"

namespace framelane {
namespace {

constexpr double max_gain = 256;  // Beyond it, the 16 bits between the passes lose more than a level.
constexpr int max_shift = 30;

template <class Taps>
double gain_of(const Taps& taps) {
    return std::accumulate(taps.begin(), taps.end(), 0.0,
                           [](double sum, double tap) { return sum + std::abs(tap); });
}

/// The most fractional bits with which each tap fits 16 bits and all together stay within `budget`.
int fraction_bits(std::span<const double> taps, double budget) {
    double largest = 0;
    for (const double tap : taps) largest = std::max(largest, std::abs(tap));
    if (largest == 0) return 0;
    return static_cast<int>(std::floor(std::log2(std::min(32760 / largest, budget / gain_of(taps)))));
}

/// Rounds the running sum rather than each tap, so that flat areas keep their level.
std::vector<int16_t> quantize(std::span<const double> taps, int bits) {
    std::vector<int16_t> rounded;
    double sum = 0;
    long given = 0;
    for (const double tap : taps) {
        sum += std::ldexp(tap, bits);
        rounded.push_back(static_cast<int16_t>(std::lround(sum) - given));
        given += rounded.back();
    }
    if (rounded.size() % 2 == 0) rounded.push_back(0);
    return rounded;
}

}  // namespace

SeparableFilter SeparableFilter::make(std::span<const double> row, std::span<const double> column) {
    for (const auto taps : {row, column})
        if (taps.empty() || taps.size() > max_taps)
            throw UsageError("a filter takes 1 to " + std::to_string(max_taps) + " taps, got " +
                             std::to_string(taps.size()));
    if (gain_of(row) * gain_of(column) > max_gain)
        throw UsageError("these taps amplify more than 256 times; scale them down");

    SeparableFilter filter;
    const int row_bits = fraction_bits(row, 1 << 22);
    filter.row = quantize(row, row_bits);
    int& row_shift = filter.scaling.row_shift;
    while (std::ldexp(255 * gain_of(filter.row), -row_shift) > 32766) ++row_shift;

    const int middle_bits = row_bits - row_shift;
    const int column_bits = std::min(fraction_bits(column, 48000), max_shift - middle_bits);
    filter.column = quantize(column, column_bits);
    filter.scaling.column_shift = std::max(middle_bits + column_bits, 0);
    return filter;
}

SeparableFilter SeparableFilter::gaussian(double sigma) {
    const int radius = static_cast<int>(std::lrint(6 * sigma + 1)) / 2;
    std::vector<double> taps;
    for (int i = -radius; i <= radius; ++i) taps.push_back(std::exp(-i * i / (2 * sigma * sigma)));
    const double total = gain_of(taps);
    for (double& tap : taps) tap /= total;
    return make(taps, taps);
}

}  // namespace framelane
