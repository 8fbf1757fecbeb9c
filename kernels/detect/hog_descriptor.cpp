#include "kernels/detect/hog_descriptor.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace framelane::hog {
namespace {

constexpr int block_side = 2 * cell_size;

/// A gradient's length, shared between two neighbouring bins.
struct Vote {
    int bin, next_bin;
    float share, next_share;
};

Vote vote_of(float dx, float dy) {
    const float length = std::sqrt(dx * dx + dy * dy + 1e-20F);
    const float t = (std::abs(dy) - std::abs(dx)) / length, t2 = t * t;
    const float angle = 2.25F + t * (angle_c1 + t2 * (angle_c3 + t2 * (angle_c5 + t2 * angle_c7)));
    const float place = (dx * dy < 0 ? -angle : angle) + bins - 0.5F;
    const auto whole = static_cast<int>(place);
    const float beyond = place - static_cast<float>(whole);
    return {whole % bins, (whole + 1) % bins, length * (1 - beyond), length * beyond};
}

std::vector<Vote> votes_of(ConstPixels gray) {
    std::array<float, 256> root{};
    for (size_t i = 0; i < root.size(); ++i) root[i] = std::sqrt(static_cast<float>(i));
    std::vector<Vote> votes;
    votes.reserve(gray.size.area());
    for (int y = 1; y + 1 < gray.size.height; ++y)
        for (int x = 1; x + 1 < gray.size.width; ++x)
            votes.push_back(vote_of(root[gray(x + 1, y)] - root[gray(x - 1, y)],
                                    root[gray(x, y + 1)] - root[gray(x, y - 1)]));
    return votes;
}

void normalize(std::span<float> block, float epsilon, float most) {
    float squares = 0;
    for (const float value : block) squares += value * value;
    const float scale = 1 / (std::sqrt(squares) + epsilon);
    for (float& value : block) value = std::min(value * scale, most);
}

}  // namespace

std::vector<float> describe(ConstPixels gray) {
    using Cells = std::array<float, 4>;
    static const auto weights = [] {
        std::array<std::array<Cells, block_side>, block_side> table{};
        for (int y = 0; y < block_side; ++y)
            for (int x = 0; x < block_side; ++x)
                for (int cell = 0; cell < 4; ++cell)
                    table[y][x][cell] = axis_weight(x, cell / 2) * axis_weight(y, cell % 2);
        return table;
    }();

    const int width = gray.size.width - 2;
    const Size blocks = blocks_in({width, gray.size.height - 2});
    const std::vector<Vote> votes = votes_of(gray);
    std::vector<float> features(blocks.area() * block_features);
    for (int index = 0; index < blocks.area(); ++index) {
        const Vote* corner =
            &votes[(index % blocks.height * width + index / blocks.height) * size_t{cell_size}];
        std::array<Cells, bins> sums{};
        for (int y = 0; y < block_side; ++y)
            for (int x = 0; x < block_side; ++x) {
                const Vote vote = corner[y * width + x];
                for (int cell = 0; cell < 4; ++cell) sums[vote.bin][cell] += vote.share * weights[y][x][cell];
                for (int cell = 0; cell < 4; ++cell)
                    sums[vote.next_bin][cell] += vote.next_share * weights[y][x][cell];
            }
        const auto block = std::span(features).subspan(size_t{block_features} * index, block_features);
        for (int i = 0; i < block_features; ++i) block[i] = sums[i % bins][i / bins];
        normalize(block, first_epsilon, clip);
        normalize(block, second_epsilon, 1);
    }
    return features;
}

}  // namespace framelane::hog
