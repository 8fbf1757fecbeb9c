#include "kernels/detect/cpu/hog_scanner.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

namespace framelane::cpu {
namespace {

/// The pixel before a position, and the weight of the one after it in 256ths.
HogSampling::Row neighbours(float position, int length) {
    const int fixed =
        std::clamp(static_cast<int>(std::lround((position - 0.5) * 256)), 0, (length - 1) * 256);
    return {fixed / 256, fixed % 256};
}

class CpuHogScanner final : public HogScanner {
public:
    CpuHogScanner(const CpuBackend& backend, const HogPyramid& pyramid, const HogTemplate& model)
        : backend_(backend), pyramid_(pyramid), weights_(model), bias_(model.bias) {
        // No window spans more than two strips, and a sum of two does not depend on their order.
        const int strip_rows = std::max(32, weights_.blocks.height);
        for (const HogLevel& level : pyramid.levels) {
            for (int top = 0; top < level.blocks.height; top += strip_rows)
                strips_.push_back({sampling_.size(), top, std::min(top + strip_rows, level.blocks.height)});
            sampling_.emplace_back(pyramid, level);
        }
    }

    void scan(ConstPixels gray, const HogScan& out) override {
        std::ranges::fill(out.scores, 0.0F);
        // Taken in order, the largest strips come first and the small ones fill the gaps at the end.
        std::atomic<size_t> next = 0;
        backend_.for_each_task(static_cast<int>(strips_.size()),
                               [&](int /*task*/) { add_strip(gray, strips_[next++], out.scores); });

        int count = 0;
        for (int window = 0; window < pyramid_.windows; ++window) {
            const float score = out.scores[window] += bias_;
            if (score < out.threshold) continue;
            if (count < std::ssize(out.hits)) out.hits[count] = {window, score};
            ++count;
        }
        out.count[0] = count;
    }

private:
    struct Strip {
        size_t level;
        int top, bottom;
    };

    void add_strip(ConstPixels gray, Strip strip, std::span<float> scores) {
        const HogSampling& level = sampling_[strip.level];
        const int highest = strip.top - weights_.blocks.height + 1;
        std::vector<float> totals(static_cast<size_t>(strip.bottom - highest) * level.stride);
        score_hog_strip(gray, level, weights_, strip.top, strip.bottom, totals.data());

        const std::lock_guard lock(mutex_);
        for (int y = std::max(highest, 0); y < std::min(strip.bottom, level.windows.height); ++y) {
            float* row = &scores[pyramid_.levels[strip.level].first_window + y * level.windows.width];
            std::transform(row, row + level.windows.width, &totals[(y - highest) * level.stride], row,
                           std::plus{});
        }
    }

    const CpuBackend& backend_;
    HogPyramid pyramid_;
    HogWeights weights_;
    float bias_;
    std::vector<HogSampling> sampling_;
    std::vector<Strip> strips_;
    std::mutex mutex_;
};

}  // namespace

HogSampling::HogSampling(const HogPyramid& pyramid, const HogLevel& level)
    : blocks(level.blocks),
      windows(level.windows),
      // An odd number of cache lines, so that the planes do not all fall into the same sets.
      stride(round_up(level.blocks.width + 2, 16) | 16) {
    for (int y = -1; y <= (blocks.height + 1) * hog::cell_size; ++y)
        rows.push_back(neighbours(pyramid.source_y(level, y), pyramid.picture.height));
    for (int phase = 0; phase < hog::cell_size; ++phase)
        for (int cell = 0; cell < stride; ++cell) {
            const int x = (phase == hog::cell_size - 1 ? cell - 1 : cell) * hog::cell_size + phase;
            const Row column = neighbours(pyramid.source_x(level, x), pyramid.picture.width);
            offsets.push_back(2 * column.upper);
            fractions.push_back(static_cast<float>(column.weight) / 256);
        }
}

HogWeights::HogWeights(const HogTemplate& model)
    : blocks(hog::blocks_in(model.window)), gamma(model.gamma), axis{} {
    for (int first = 0; first < blocks.height; first += group_rows)
        for (int feature = 0; feature < hog::block_features; ++feature)
            for (int column = 0; column < blocks.width; ++column)
                for (int row = first; row < first + group_rows; ++row)
                    grouped.push_back(row < blocks.height ? model.weight(column, row, feature) : 0);
    for (int pixel = 0; pixel < hog::cell_size; ++pixel)
        for (int role = 0; role < 4; ++role)
            axis[pixel][role] = hog::axis_weight(pixel + role / 2 * hog::cell_size, role % 2);
}

std::unique_ptr<HogScanner> CpuBackend::make_hog_scanner(const HogPyramid& pyramid,
                                                         const HogTemplate& model) {
    return std::make_unique<CpuHogScanner>(*this, pyramid, model);
}

}  // namespace framelane::cpu
