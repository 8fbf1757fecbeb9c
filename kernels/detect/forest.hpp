// The second stage of detection: boosted trees judge the patches where a template's score has a peak.
#pragma once

#include "kernels/detect/hog.hpp"
#include "kernels/detect/patch.hpp"

namespace framelane {

/// Asks whether one of a patch's values exceeds another by more than `margin`.
struct alignas(8) TreeTest {
    uint16_t value, other;
    int32_t margin;

    HOST_DEVICE bool passes(const uint8_t* values) const { return values[value] - values[other] > margin; }
};

/// Full binary trees. The children of node n are 2n + 1, and 2n + 2 if its test passes.
struct Forest {
    static constexpr int depth = 4, leaves_per_tree = 1 << depth, tests_per_tree = leaves_per_tree - 1;
    static constexpr float leaf_unit = 1.0F / 4096;

    Size cells;
    float least_peak = 0;  ///< Windows with a lower score from the template are not judged.
    /// A window's score is `bias + template_share * its score from the template + the sum of its leaves`.
    float bias = 0, template_share = 0;
    std::vector<TreeTest> tests;
    std::vector<int16_t> leaves;

    int trees() const { return static_cast<int>(leaves.size()) / leaves_per_tree; }
};

/// A forest and a pyramid in a backend's memory, with the steps that both backends take alike.
struct PeakSearch {
    ConstPixels gray;
    const float* scores;  ///< Of every window.
    const HogLevel* levels;
    int level_count, windows, padding;
    Size window, cells;
    float least_peak, bias, template_share, threshold;
    /// Node by node, so that neighbouring trees lie side by side.
    const TreeTest* tests;
    const int16_t* leaves;
    int trees;

    struct Place {
        const HogLevel* level;
        int x, y;
    };

    HOST_DEVICE Place locate(int index) const {
        const HogLevel* level = last_starting_by(levels, level_count, index);
        const int offset = index - level->first_window;
        return {level, offset % level->windows.width, offset / level->windows.width};
    }

    /// Of equal neighbours only the first is one, so peaks never touch.
    HOST_DEVICE bool is_peak(int index) const {
        const float score = scores[index];
        if (!(score >= least_peak)) return false;
        const auto [level, x, y] = locate(index);
        const Size size = level->windows;
        for (int row = greater(y - 1, 0); row < lesser(y + 2, size.height); ++row)
            for (int column = greater(x - 1, 0); column < lesser(x + 2, size.width); ++column) {
                const int other = level->first_window + row * size.width + column;
                if (scores[other] > score || (scores[other] == score && other < index)) return false;
            }
        return true;
    }

    HOST_DEVICE patch::Span span_of(int place, int window_length, int level_length,
                                    int picture_length) const {
        const int64_t scale = (uint32_t{1} << patch::fraction_bits) * picture_length / level_length;
        return {(place * hog::cell_size - padding) * scale, window_length * scale};
    }

    HOST_DEVICE void describe(int index, patch::Workspace& work) const {
        const auto [level, x, y] = locate(index);
        patch::describe(gray, span_of(x, window.width, level->size.width, gray.size.width),
                        span_of(y, window.height, level->size.height, gray.size.height), cells, work);
    }

    HOST_DEVICE int leaf(int tree, const uint8_t* values) const {
        int node = 0;
        UNROLL
        for (int i = 0; i < Forest::depth; ++i) {
            const TreeTest test = tests[node * trees + tree];
            node = 2 * node + (test.passes(values) ? 2 : 1);
        }
        return leaves[(node - Forest::tests_per_tree) * trees + tree];
    }

    HOST_DEVICE float score(int index, int leaf_sum) const {
        return bias + template_share * scores[index] + Forest::leaf_unit * static_cast<float>(leaf_sum);
    }
};

class Backend;

/// A forest made ready for one pyramid on one backend.
class PeakJudge {
public:
    PeakJudge(Backend& backend, const HogPyramid& pyramid, Size window, const Forest& forest);

    /// Enqueues the work. It replaces the hits of `scan` by the peaks that reach `threshold` with the forest.
    void judge(Backend& backend, ConstPixels gray, float threshold, HogScan& scan) const;

private:
    Array<HogLevel> levels_;
    Array<TreeTest> tests_;
    Array<int16_t> leaves_;
    PeakSearch search_;
    size_t most_peaks_ = 0;
};

}  // namespace framelane
