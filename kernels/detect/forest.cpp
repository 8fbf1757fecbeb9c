#include "kernels/detect/forest.hpp"

#include "kernels/backend.hpp"

namespace framelane {
namespace {

template <class T>
Array<T> upload_by_node(Backend& backend, const std::vector<T>& by_tree, size_t per_tree) {
    std::vector<T> by_node(by_tree.size());
    for (size_t i = 0; i < by_tree.size(); ++i)
        by_node[i % per_tree * (by_tree.size() / per_tree) + i / per_tree] = by_tree[i];
    return backend.upload<T>(by_node);
}

}  // namespace

PeakJudge::PeakJudge(Backend& backend, const HogPyramid& pyramid, Size window, const Forest& forest)
    : levels_(backend.upload<HogLevel>(pyramid.levels)),
      tests_(upload_by_node(backend, forest.tests, Forest::tests_per_tree)),
      leaves_(upload_by_node(backend, forest.leaves, Forest::leaves_per_tree)),
      search_{.levels = levels_.data(),
              .level_count = static_cast<int>(levels_.size()),
              .windows = pyramid.windows,
              .padding = pyramid.padding,
              .window = window,
              .cells = forest.cells,
              .least_peak = forest.least_peak,
              .bias = forest.bias,
              .template_share = forest.template_share,
              .tests = tests_.data(),
              .leaves = leaves_.data(),
              .trees = forest.trees()} {
    for (const HogLevel& level : pyramid.levels) most_peaks_ += half_size(level.windows).area();
}

void PeakJudge::judge(Backend& backend, ConstPixels gray, float threshold, HogScan& scan) const {
    PeakSearch search = search_;
    search.gray = gray;
    search.scores = scan.scores.data();
    search.threshold = threshold;
    scan.hits = backend.array<HogHit>(most_peaks_, Memory::host);
    backend.judge_peaks(search, scan.hits, scan.count.data());
}

}  // namespace framelane
