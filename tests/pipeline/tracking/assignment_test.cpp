#include "pipeline/tracking/assignment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace framelane::test {
namespace {

TEST(Assignment, FindsTheGreatestSumOfAllPairings) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        const size_t rows = random() % 6, columns = random() % 6;
        std::array<std::array<double, 5>, 5> gains{};
        for (size_t i = 0; i < rows * columns; ++i)
            gains[i / columns][i % columns] = static_cast<double>(random() % 9) - 3;
        double best = 0, found = 0;
        std::array order{0, 1, 2, 3, 4};
        do {
            double sum = 0;
            for (size_t i = 0; i < order.size(); ++i) sum += std::max(gains[i][order[i]], 0.0);
            best = std::max(best, sum);
        } while (std::ranges::next_permutation(order).found);
        std::set<size_t> used;
        for (const auto& [i, j] : tracking::best_pairs(
                 rows, columns, [&](size_t row, size_t column) { return gains[row][column]; })) {
            EXPECT_TRUE(used.insert(i).second && used.insert(10 + j).second && gains[i][j] > 0);
            found += gains[i][j];
        }
        ASSERT_EQ(found, best);
    }
}

}  // namespace
}  // namespace framelane::test
