// Slow, plain versions of every operation, in double precision. They share no arithmetic with the product.
#pragma once

#include <array>

#include "tests/support/host_image.hpp"

namespace framelane::reference {

using test::HostImage;
using Taps = std::vector<double>;

/// A pixel, however far outside the picture.
double sample(const HostImage& image, int x, int y, int channel, Border border = Border::reflect);

// filters.cpp
Taps gaussian_taps(double sigma);
HostImage separable(const HostImage& image, const Taps& row, const Taps& column,
                    Border border = Border::reflect, double offset = 0, bool absolute = false);
HostImage gaussian(const HostImage& image, double sigma, Border border = Border::reflect);
HostImage box(const HostImage& image, int radius, Border border = Border::reflect);
HostImage deviation(const HostImage& gray, int radius);
HostImage edges(const HostImage& image, EdgeFilter filter);
/// 0 is the least of each square, 0.5 its median and 1 its greatest.
HostImage rank(const HostImage& image, int radius, double position);
HostImage bilateral(const HostImage& image, int radius, double sigma_space, double sigma_color);
HostImage canny(const HostImage& gray, double low, double high);
HostImage pyramid_down(const HostImage& image);
HostImage pyramid_up(const HostImage& image, Size size);
HostImage resize(const HostImage& image, Size size);

// levels.cpp
HostImage luma(const HostImage& image);
std::vector<uint32_t> histogram(const HostImage& image, int channel = 0);
HostImage equalize(const HostImage& gray);
HostImage clahe(const HostImage& gray, int tiles, double clip);
int otsu_level(const HostImage& gray);
/// R'G'B' from 0 to 255 and beyond, for samples of `depth` bits.
std::array<double, 3> yuv_to_rgb(double y, double u, double v, LumaWeights weights, bool full_range,
                                 int depth = 8);

// hog.cpp
/// The score of each window, in reading order, when the picture is resampled to `level` and padded.
std::vector<double> hog_scores(const HostImage& gray, Size level, int padding, const HogTemplate& model);

}  // namespace framelane::reference
