#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tests/reference/reference.hpp"

namespace framelane::reference {
namespace {

using test::generate;

int fold(int i, int length, Border border) {
    if (border == Border::replicate || length == 1) return std::clamp(i, 0, length - 1);
    while (i < 0 || i >= length) {
        if (border == Border::wrap)
            i += i < 0 ? length : -length;
        else
            i = i < 0 ? -i : 2 * (length - 1) - i;
    }
    return i;
}

/// The window's centre is the tap at half its length.
double weighted(const HostImage& image, int x, int y, int c, const Taps& row, const Taps& column,
                Border border = Border::reflect) {
    double sum = 0;
    for (int j = 0, rows = static_cast<int>(column.size()); j < rows; ++j)
        for (int i = 0, columns = static_cast<int>(row.size()); i < columns; ++i)
            sum += row[i] * column[j] * sample(image, x + i - columns / 2, y + j - rows / 2, c, border);
    return sum;
}

/// Unrounded. Long filters would take too long as a double loop, so this goes along rows first.
std::vector<double> two_passes(const HostImage& image, const Taps& row, const Taps& column, Border border,
                               int power = 1) {
    const auto [width, height] = image.size;
    const int length = width * image.channels, reach = static_cast<int>(row.size() / 2),
              rise = static_cast<int>(column.size() / 2);
    std::vector<double> along(image.bytes.size()), result(image.bytes.size());
    for (int i = 0; i < length * height; ++i)
        for (int tap = 0; tap < std::ssize(row); ++tap) {
            const double level = sample(image, i % length / image.channels + tap - reach, i / length,
                                        i % image.channels, border);
            along[i] += row[tap] * (power == 2 ? level * level : level);
        }
    for (int y = 0; y < height; ++y)
        for (int tap = 0; tap < std::ssize(column); ++tap) {
            const int from = y + tap - rise;
            if (border == Border::constant && (from < 0 || from >= height)) continue;
            const int source = fold(from, height, border);
            for (int x = 0; x < length; ++x)
                result[y * length + x] += column[tap] * along[source * length + x];
        }
    return result;
}

const Taps smoothing{1, 2, 1}, difference{-1, 0, 1};

/// Source pixels and their shares in one resized pixel.
std::vector<std::pair<int, double>> resize_shares(int position, int from, int to) {
    const double step = 1.0 * from / to;
    if (to > from) {
        const double centre = (position + 0.5) * step - 0.5, before = std::floor(centre);
        return {{static_cast<int>(before), 1 - (centre - before)},
                {static_cast<int>(before) + 1, centre - before}};
    }
    std::vector<std::pair<int, double>> shares;
    for (auto i = static_cast<int>(position * step); i < (position + 1) * step; ++i)
        shares.emplace_back(
            i, (std::min(i + 1.0, (position + 1) * step) - std::max<double>(i, position * step)) / step);
    return shares;
}

}  // namespace

double sample(const HostImage& image, int x, int y, int channel, Border border) {
    const auto [width, height] = image.size;
    if (border == Border::constant && (x < 0 || y < 0 || x >= width || y >= height)) return 0;
    return image.at(fold(x, width, border), fold(y, height, border), channel);
}

Taps gaussian_taps(double sigma) {
    const int count = static_cast<int>(std::nearbyint(6 * sigma + 1)) | 1;
    Taps taps(count);
    for (int i = 0; i < count; ++i) taps[i] = std::exp(-std::pow((i - (count - 1) / 2.0) / sigma, 2) / 2);
    const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (double& tap : taps) tap /= sum;
    return taps;
}

HostImage separable(const HostImage& image, const Taps& row, const Taps& column, Border border, double offset,
                    bool absolute) {
    const auto sums = two_passes(image, row, column, border);
    return generate(image.size, image.channels, [&](int x, int y, int c) {
        const double sum = sums[(y * image.size.width + x) * image.channels + c];
        return (absolute ? std::abs(sum) : sum) + offset;
    });
}

HostImage gaussian(const HostImage& image, double sigma, Border border) {
    return separable(image, gaussian_taps(sigma), gaussian_taps(sigma), border);
}

HostImage box(const HostImage& image, int radius, Border border) {
    const Taps taps(2 * radius + 1, 1.0 / (2 * radius + 1));
    return separable(image, taps, taps, border);
}

HostImage deviation(const HostImage& gray, int radius) {
    const Taps taps(2 * radius + 1, 1.0 / (2 * radius + 1));
    const auto means = two_passes(gray, taps, taps, Border::reflect),
               squares = two_passes(gray, taps, taps, Border::reflect, 2);
    return generate(gray.size, 1, [&](int x, int y, int /*c*/) {
        const int i = y * gray.size.width + x;
        return std::sqrt(std::max(squares[i] - means[i] * means[i], 0.0));
    });
}

HostImage edges(const HostImage& image, EdgeFilter filter) {
    return generate(image.size, image.channels, [&](int x, int y, int c) {
        if (filter == EdgeFilter::laplacian)
            return std::abs(weighted(image, x, y, c, {1, -2, 1}, {1}) +
                            weighted(image, x, y, c, {1}, {1, -2, 1}));
        const double dx = filter == EdgeFilter::sobel_y ? 0 : weighted(image, x, y, c, difference, smoothing);
        return std::hypot(
            dx, filter == EdgeFilter::sobel_x ? 0 : weighted(image, x, y, c, smoothing, difference));
    });
}

HostImage rank(const HostImage& image, int radius, double position) {
    std::vector<double> window;
    return generate(image.size, image.channels, [&](int x, int y, int c) {
        window.clear();
        for (int dy = -radius; dy <= radius; ++dy)
            for (int dx = -radius; dx <= radius; ++dx)
                window.push_back(sample(image, x + dx, y + dy, c, Border::replicate));
        const auto chosen = window.begin() + std::lround(position * static_cast<double>(window.size() - 1));
        std::ranges::nth_element(window, chosen);
        return *chosen;
    });
}

HostImage bilateral(const HostImage& image, int radius, double sigma_space, double sigma_color) {
    return generate(image.size, image.channels, [&](int x, int y, int c) {
        double sum = 0, total = 0;
        for (int dy = -radius; dy <= radius; ++dy)
            for (int dx = -radius; dx <= radius; ++dx) {
                if (dx * dx + dy * dy > radius * radius) continue;
                double unlike = 0;
                for (int k = 0; k < std::min(image.channels, 3); ++k)
                    unlike += std::abs(sample(image, x + dx, y + dy, k) - image.at(x, y, k));
                const double weight = std::exp(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                                               unlike * unlike / (2 * sigma_color * sigma_color));
                sum += weight * sample(image, x + dx, y + dy, c);
                total += weight;
            }
        return sum / total;
    });
}

HostImage canny(const HostImage& gray, double low, double high) {
    const int width = gray.size.width, height = gray.size.height;
    const auto dx = two_passes(gray, difference, smoothing, Border::replicate),
               dy = two_passes(gray, smoothing, difference, Border::replicate);
    const auto strength = [&](int x, int y) {
        return x < 0 || y < 0 || x >= width || y >= height
                   ? 0
                   : std::abs(dx[y * width + x]) + std::abs(dy[y * width + x]);
    };
    const HostImage ridges = generate(gray.size, 1, [&](int x, int y, int /*c*/) {
        const double own = strength(x, y), run = dx[y * width + x], rise = dy[y * width + x];
        const double degrees = std::atan2(std::abs(rise), std::abs(run)) * 180 / M_PI;
        const int step_y = degrees < 22.5 ? 0 : 1, lean = step_y == 1 && run * rise < 0 ? -1 : 1,
                  step_x = degrees > 67.5 ? 0 : lean;
        const double after = strength(x + step_x, y + step_y);
        return own > low && own > strength(x - step_x, y - step_y) &&
                       (step_x * step_y == 0 ? own >= after : own > after)
                   ? 1
                   : 0;
    });
    HostImage result(gray.size);
    for (bool grew = true; std::exchange(grew, false);)
        for (int i = 0; i < width * height; ++i) {
            const int x = i % width, y = i / width;
            if (ridges.bytes[i] == 0 || result.bytes[i] != 0) continue;
            if (strength(x, y) > high ||
                weighted(result, x, y, 0, {1, 1, 1}, {1, 1, 1}, Border::constant) > 0) {
                result.bytes[i] = 255;
                grew = true;
            }
        }
    return result;
}

HostImage pyramid_down(const HostImage& image) {
    const Taps taps{1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
    return generate({(image.size.width + 1) / 2, (image.size.height + 1) / 2}, image.channels,
                    [&](int x, int y, int c) { return weighted(image, 2 * x, 2 * y, c, taps, taps); });
}

HostImage pyramid_up(const HostImage& image, Size size) {
    const HostImage spread = generate(
        {2 * image.size.width, 2 * image.size.height}, image.channels,
        [&](int x, int y, int c) { return x % 2 == 0 && y % 2 == 0 ? image.at(x / 2, y / 2, c) : 0; });
    const Taps taps{1 / 8.0, 4 / 8.0, 6 / 8.0, 4 / 8.0, 1 / 8.0};
    return generate(size, image.channels,
                    [&](int x, int y, int c) { return weighted(spread, x, y, c, taps, taps); });
}

HostImage resize(const HostImage& image, Size size) {
    return generate(size, image.channels, [&](int x, int y, int c) {
        double sum = 0;
        for (const auto& [row, row_share] : resize_shares(y, image.size.height, size.height))
            for (const auto& [column, share] : resize_shares(x, image.size.width, size.width))
                sum += row_share * share * sample(image, column, row, c, Border::replicate);
        return sum;
    });
}

}  // namespace framelane::reference
