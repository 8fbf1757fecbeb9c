#include <algorithm>
#include <cmath>

#include "tests/reference/reference.hpp"

namespace framelane::reference {
namespace {

using Block = std::array<double, 36>;

int mirrored(int i, int length) {
    while (length > 1 && (i < 0 || i >= length)) i = i < 0 ? -i : 2 * (length - 1) - i;
    return length > 1 ? i : 0;
}

/// The square root of a level's pixel, which is interpolated from the picture.
double root_at(const HostImage& gray, Size level, int x, int y) {
    const double u = (mirrored(x, level.width) + 0.5) * gray.size.width / level.width - 0.5;
    const double v = (mirrored(y, level.height) + 0.5) * gray.size.height / level.height - 0.5;
    const int left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
    const auto along = [&](int row) {
        return std::lerp(sample(gray, left, row, 0, Border::replicate),
                         sample(gray, left + 1, row, 0, Border::replicate), u - left);
    };
    return std::sqrt(std::lerp(along(top), along(top + 1), v - top));
}

void normalize(Block& block, double epsilon) {
    double squares = 0;
    for (const double value : block) squares += value * value;
    for (double& value : block) value /= std::sqrt(squares) + epsilon;
}

Block describe_block(const HostImage& gray, Size level, int left, int top) {
    Block block{};
    for (int y = 0; y < 16; ++y)
        for (int x = 0; x < 16; ++x) {
            const auto root = [&](int dx, int dy) {
                return root_at(gray, level, left + x + dx, top + y + dy);
            };
            const double dx = root(1, 0) - root(-1, 0), dy = root(0, 1) - root(0, -1);
            const double vote =
                std::hypot(dx, dy) * std::exp(-((x - 8) * (x - 8) + (y - 8) * (y - 8)) / 32.0);
            const double place = std::atan2(dy, dx) * 9 / M_PI + 17.5, beyond = place - std::floor(place);
            for (int cell = 0; cell < 4; ++cell) {
                const int cell_x = cell / 2, cell_y = cell % 2, bin = static_cast<int>(place);
                const double share = std::max(1 - std::abs(x - 3.5 - 8 * cell_x) / 8, 0.0) *
                                     std::max(1 - std::abs(y - 3.5 - 8 * cell_y) / 8, 0.0);
                block[cell * 9 + bin % 9] += vote * share * (1 - beyond);
                block[cell * 9 + (bin + 1) % 9] += vote * share * beyond;
            }
        }
    normalize(block, 3.6);
    for (double& value : block) value = std::min(value, 0.2);
    normalize(block, 1e-3);
    return block;
}

}  // namespace

std::vector<double> hog_scores(const HostImage& gray, Size level, int padding, const HogTemplate& model) {
    const int columns = (level.width + 2 * padding) / 8 - 1, rows = (level.height + 2 * padding) / 8 - 1;
    std::vector<Block> blocks;
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
            blocks.push_back(describe_block(gray, level, 8 * column - padding, 8 * row - padding));

    const int across = model.window.width / 8 - 1, down = model.window.height / 8 - 1;
    std::vector<double> scores;
    for (int top = 0; top + down <= rows; ++top)
        for (int left = 0; left + across <= columns; ++left) {
            double score = model.bias;
            auto weight = model.weights.begin();
            for (int x = left; x < left + across; ++x)
                for (int y = top; y < top + down; ++y)
                    for (const double feature : blocks[y * columns + x]) score += feature * *weight++;
            scores.push_back(score);
        }
    return scores;
}

}  // namespace framelane::reference
