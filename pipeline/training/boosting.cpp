#include "pipeline/training/boosting.hpp"

#include <array>
#include <numeric>

namespace framelane::training {
namespace {

constexpr int tests_to_try = 384, bins = 128;
constexpr double examples_per_tree = 12000, learning_rate = 0.2;
/// Added to a leaf's curvature, so that few examples cannot make it large.
constexpr float damping = 1;

/// The first two derivatives of the loss.
struct Slope {
    float gradient = 0, curvature = 0;

    Slope& operator+=(Slope other) {
        gradient += other.gradient;
        curvature += other.curvature;
        return *this;
    }
    Slope operator-(Slope other) const { return {gradient - other.gradient, curvature - other.curvature}; }
    float gain() const { return gradient * gradient / (curvature + damping); }
};

/// A value alone, or against one of its channel: nearby, mirrored, or anywhere. Its margin is the lower edge
/// of the first bin.
TreeTest random_test(Size cells, Random& random) {
    const auto pick = [&](int count) { return static_cast<int>(random.below(count)); };
    const int channel = pick(patch::channels), x = pick(cells.width), y = pick(cells.height), kind = pick(8);
    const auto index = [&](int column, int row) {
        return static_cast<uint16_t>((channel * cells.height + clamped(row, 0, cells.height - 1)) *
                                         cells.width +
                                     clamped(column, 0, cells.width - 1));
    };
    if (kind < 2 && channel != patch::brightness)
        return {index(x, y), static_cast<uint16_t>(patch::channels * cells.area()), 0};
    const int reach = kind < 6 ? 2 : 6, dx = pick(2 * reach + 1) - reach, dy = pick(2 * reach + 1) - reach;
    return {index(x, y), index(x + dx, y + dy), -bins};
}

class TreeGrower {
public:
    explicit TreeGrower(const PatchTable& table)
        : table_(table), odds_(table.examples), slopes_(table.examples), leaf_of_(table.examples) {}

    void add_tree(Forest& forest, double scale, Random& random) {
        choose_examples(random);
        std::vector<TreeTest> tried(tests_to_try);
        for (TreeTest& test : tried) test = random_test(table_.cells, random);
        const auto binned =
            make_many(tried.size(), random, {}, [&](size_t i, Random& /*own*/) { return bins_of(tried[i]); });

        const size_t root = forest.tests.size();
        std::vector<uint8_t> node_of(chosen_.size());
        for (int nodes = 1; nodes < Forest::leaves_per_tree; nodes *= 2) {
            const auto splits = make_many(tried.size(), random, {}, [&](size_t i, Random& /*own*/) {
                return best_splits(binned[i], node_of, nodes);
            });
            std::vector<size_t> winners(nodes);
            for (int node = 0; node < nodes; ++node) {
                winners[node] = std::ranges::max_element(
                                    splits, {}, [&](const Splits& of_test) { return of_test[node].gain; }) -
                                splits.begin();
                forest.tests.push_back(tried[winners[node]]);
                forest.tests.back().margin += 2 * splits[winners[node]][node].last_bin + 1;
            }
            for (size_t i = 0; i < node_of.size(); ++i) {
                const size_t winner = winners[node_of[i]];
                node_of[i] =
                    2 * node_of[i] + (binned[winner][i] > splits[winner][node_of[i]].last_bin ? 1 : 0);
            }
        }
        for (const float step : take_steps(&forest.tests[root]))
            forest.leaves.push_back(static_cast<int16_t>(std::lround(step * scale / Forest::leaf_unit)));
    }

private:
    struct Split {
        float gain = -1;
        int last_bin = 0;  ///< Of the left child.
    };
    using Splits = std::array<Split, Forest::leaves_per_tree / 2>;

    /// Most examples are soon easy. Each is taken as often as it matters, and weighs the more if it is.
    void choose_examples(Random& random) {
        double total = 0;
        for (size_t i = 0; i < odds_.size(); ++i) {
            const float probability = 1 / (1 + std::exp(-odds_[i]));
            slopes_[i] = {probability - (i < table_.positives ? 1.0F : 0.0F),
                          probability * (1 - probability)};
            total += std::abs(slopes_[i].gradient);
        }
        chosen_.clear();
        chosen_slopes_.clear();
        for (size_t i = 0; i < odds_.size(); ++i) {
            const auto chance =
                static_cast<float>(std::min(std::abs(slopes_[i].gradient) * examples_per_tree / total, 1.0));
            if (!random.chance(chance)) continue;
            chosen_.push_back(static_cast<uint32_t>(i));
            chosen_slopes_.push_back({slopes_[i].gradient / chance, slopes_[i].curvature / chance});
        }
    }

    std::vector<uint8_t> bins_of(TreeTest test) const {
        const uint8_t *values = table_.row(test.value), *others = table_.row(test.other);
        std::vector<uint8_t> binned(chosen_.size());
        std::ranges::transform(chosen_, binned.begin(), [=](uint32_t i) {
            return static_cast<uint8_t>(saturate(values[i] - others[i] - test.margin) / 2);
        });
        return binned;
    }

    Splits best_splits(std::span<const uint8_t> binned, std::span<const uint8_t> node_of, int nodes) const {
        std::vector<std::array<Slope, bins>> sums(nodes);
        for (size_t i = 0; i < binned.size(); ++i) sums[node_of[i]][binned[i]] += chosen_slopes_[i];
        Splits best;
        for (int node = 0; node < nodes; ++node) {
            Slope all, left;
            for (const Slope sum : sums[node]) all += sum;
            for (int bin = 0; bin + 1 < bins; ++bin) {
                left += sums[node][bin];
                if (const float gain = left.gain() + (all - left).gain(); gain > best[node].gain)
                    best[node] = {gain, bin};
            }
        }
        return best;
    }

    /// Finds each leaf's Newton step from all examples, and takes it.
    std::array<float, Forest::leaves_per_tree> take_steps(const TreeTest* tests) {
        tbb::parallel_for(size_t{0}, odds_.size(), [&](size_t i) {
            int node = 0;
            while (node < Forest::tests_per_tree) {
                const TreeTest test = tests[node];
                node =
                    2 * node + (table_.row(test.value)[i] - table_.row(test.other)[i] > test.margin ? 2 : 1);
            }
            leaf_of_[i] = static_cast<uint8_t>(node - Forest::tests_per_tree);
        });
        std::array<Slope, Forest::leaves_per_tree> sums{};
        for (size_t i = 0; i < odds_.size(); ++i) sums[leaf_of_[i]] += slopes_[i];
        std::array<float, Forest::leaves_per_tree> steps{};
        std::ranges::transform(sums, steps.begin(), [](Slope sum) {
            return static_cast<float>(learning_rate *
                                      std::clamp(-sum.gradient / (sum.curvature + damping), -4.0F, 4.0F));
        });
        for (size_t i = 0; i < odds_.size(); ++i) odds_[i] += steps[leaf_of_[i]];
        return steps;
    }

    const PatchTable& table_;
    std::vector<float> odds_;
    std::vector<Slope> slopes_, chosen_slopes_;
    std::vector<uint32_t> chosen_;
    std::vector<uint8_t> leaf_of_;
};

}  // namespace

PatchTable::PatchTable(Size cell_count, size_t positive_count, size_t negative_count)
    : cells(cell_count),
      positives(positive_count),
      examples(positive_count + negative_count),
      bytes_((patch::channels * cells.area() + 1) * examples) {}

void PatchTable::set(size_t example, std::span<const uint8_t> values) {
    for (size_t i = 0; i < values.size(); ++i) bytes_[i * examples + example] = values[i];
}

Forest grow_forest(const PatchTable& table, int trees, double scale, Random& random,
                   const std::function<void(int)>& on_tree) {
    Forest forest{table.cells};
    TreeGrower grower(table);
    for (int tree = 1; tree <= trees; ++tree) {
        grower.add_tree(forest, scale, random);
        on_tree(tree);
    }
    return forest;
}

}  // namespace framelane::training
