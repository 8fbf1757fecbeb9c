#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/reference/reference.hpp"

namespace framelane::reference {
namespace {

double count_up_to(const std::vector<uint32_t>& counts, int level) {
    return std::accumulate(counts.begin(), counts.begin() + level + 1, 0.0);
}

std::vector<double> clahe_table(const HostImage& tile, double clip) {
    const auto area = static_cast<double>(tile.size.area());
    std::vector<uint32_t> counts = histogram(tile);
    if (clip > 0) {
        const auto limit = static_cast<uint32_t>(std::max(clip * area / 256, 1.0));
        uint32_t excess = 0;
        for (uint32_t& count : counts)
            if (count > limit) {
                excess += count - limit;
                count = limit;
            }
        for (uint32_t& count : counts) count += excess / 256;
        for (uint32_t given = 0; given < excess % 256; ++given) ++counts[given * (256 / (excess % 256))];
    }
    std::vector<double> table(256);
    for (int level = 0; level < 256; ++level) table[level] = 255 * count_up_to(counts, level) / area;
    return table;
}

}  // namespace

HostImage luma(const HostImage& image) {
    if (image.channels == 1) return image;
    return test::generate(image.size, 1, [&](int x, int y, int /*c*/) {
        return 0.299 * image.at(x, y, 0) + 0.587 * image.at(x, y, 1) + 0.114 * image.at(x, y, 2);
    });
}

std::vector<uint32_t> histogram(const HostImage& image, int channel) {
    std::vector<uint32_t> counts(256);
    for (size_t i = channel; i < image.bytes.size(); i += image.channels) ++counts[image.bytes[i]];
    return counts;
}

HostImage equalize(const HostImage& gray) {
    const auto counts = histogram(gray);
    const double darkest = counts[std::ranges::min(gray.bytes)],
                 others = static_cast<double>(gray.bytes.size()) - darkest;
    if (others == 0) return gray;
    return test::generate(gray.size, 1, [&](int x, int y, int /*c*/) {
        return 255 * (count_up_to(counts, gray.at(x, y)) - darkest) / others;
    });
}

HostImage clahe(const HostImage& gray, int tiles, double clip) {
    Size padded = gray.size;
    if (padded.width % tiles != 0 || padded.height % tiles != 0)
        padded = {padded.width + tiles - padded.width % tiles, padded.height + tiles - padded.height % tiles};
    const Size tile{padded.width / tiles, padded.height / tiles};
    std::vector<std::vector<double>> tables;
    for (int i = 0; i < tiles * tiles; ++i) {
        const auto pixel = [&](int x, int y, int /*c*/) {
            return sample(gray, i % tiles * tile.width + x, i / tiles * tile.height + y, 0);
        };
        tables.push_back(clahe_table(test::generate(tile, 1, pixel), clip));
    }
    return test::generate(gray.size, 1, [&](int x, int y, int /*c*/) {
        const double u = std::clamp(1.0 * x / tile.width - 0.5, 0.0, tiles - 1.0),
                     v = std::clamp(1.0 * y / tile.height - 0.5, 0.0, tiles - 1.0);
        double sum = 0;
        for (int row = 0; row < tiles; ++row)
            for (int column = 0; column < tiles; ++column)
                sum += std::max(1 - std::abs(u - column), 0.0) * std::max(1 - std::abs(v - row), 0.0) *
                       tables[row * tiles + column][gray.at(x, y)];
        return sum;
    });
}

int otsu_level(const HostImage& gray) {
    const auto counts = histogram(gray);
    int best = 0;
    double best_variance = 0;
    for (int level = 0; level < 256; ++level) {
        double count[2] = {}, sum[2] = {};
        for (int i = 0; i < 256; ++i) {
            count[i > level ? 1 : 0] += counts[i];
            sum[i > level ? 1 : 0] += 1.0 * i * counts[i];
        }
        if (count[0] == 0 || count[1] == 0) continue;
        const double variance = count[0] * count[1] * std::pow(sum[0] / count[0] - sum[1] / count[1], 2);
        if (variance > best_variance * (1 + 1e-12)) {
            best = level;
            best_variance = variance;
        }
    }
    return best;
}

std::array<double, 3> yuv_to_rgb(double y, double u, double v, LumaWeights weights, bool full_range,
                                 int depth) {
    const double unit = 1 << (depth - 8), top = (1 << depth) - 1;
    const double level = full_range ? y / top : (y / unit - 16) / 219;
    const auto chroma = [&](double sample) {
        return (sample - 128 * unit) / (full_range ? top : 224 * unit);
    };
    const double r = level + 2 * (1 - weights.red) * chroma(v),
                 b = level + 2 * (1 - weights.blue) * chroma(u);
    return {255 * r, 255 * (level - weights.red * r - weights.blue * b) / (1 - weights.red - weights.blue),
            255 * b};
}

}  // namespace framelane::reference
