#include "kernels/ops/bilateral.hpp"

#include <cmath>

namespace framelane {

BilateralFilter BilateralFilter::make(int radius, double sigma_space, double sigma_color) {
    const auto bell = [](int square, double sigma) {
        return static_cast<int32_t>(
            std::lround(std::ldexp(std::exp(-square / (2 * sigma * sigma)), weight_bits)));
    };
    BilateralFilter filter{radius, {}, {}};
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
            if (const int square = dx * dx + dy * dy; square <= radius * radius)
                filter.taps.push_back(
                    {static_cast<int16_t>(dx), static_cast<int16_t>(dy), bell(square, sigma_space)});
    for (int difference = 0; difference < differences; ++difference)
        filter.likeness.push_back(bell(difference * difference, sigma_color));
    return filter;
}

}  // namespace framelane
