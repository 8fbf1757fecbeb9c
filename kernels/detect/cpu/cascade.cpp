#include <mutex>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/disjoint_sets.hpp"

namespace framelane::cpu {
namespace {

std::vector<Rect> scan_rows(const CascadeSearch search, const CascadeLevel level, int top, int bottom) {
    std::vector<Rect> hits;
    for (int y = top; y < bottom; ++y)
        for (int x = 0; x < level.windows.width; ++x) {
            const int passed = search.stages_passed(level, x, y, search.stage_count);
            if (passed == search.stage_count) hits.push_back(search.in_picture(level, x, y));
            if (passed == 0) ++x;  // Its neighbour is hardly worth a look.
        }
    return hits;
}

}  // namespace

void CpuBackend::search_cascade(const CascadeSearch& search, const CascadeResult& result) {
    constexpr int rows_per_task = 16;
    std::vector<std::pair<int, int>> tasks;
    for (int level = 0; level < search.level_count; ++level)
        for (int top = 0; top < search.levels[level].windows.height; top += rows_per_task)
            tasks.emplace_back(level, top);
    std::vector<Rect> hits;
    std::mutex mutex;
    for_each_task(static_cast<int>(tasks.size()), [&](int task) {
        const auto [level, top] = tasks[task];
        const auto found = scan_rows(search, search.levels[level], top,
                                     std::min(top + rows_per_task, search.levels[level].windows.height));
        const std::lock_guard lock(mutex);
        hits.insert(hits.end(), found.begin(), found.end());
    });
    result.counts[0] = {static_cast<int>(hits.size()), 0};
    if (hits.size() > CascadeSearch::max_hits) return;

    DisjointSets sets(hits.size());
    for (size_t i = 0; i < hits.size() && search.groups; ++i)
        for (size_t j = 0; j < i; ++j)
            if (CascadeSearch::are_similar(hits[i], hits[j])) sets.unite(j, i);
    std::vector<CascadeCluster> clusters(hits.size());
    for (size_t i = 0; i < hits.size(); ++i) {
        CascadeCluster& sum = clusters[sets.root(i)];
        ++sum.count;
        sum.x += hits[i].x;
        sum.y += hits[i].y;
        sum.width += hits[i].width;

        sum.height += hits[i].height;
    }
    for (const CascadeCluster& cluster : clusters)
        if (cluster.count > 0) result.clusters[result.counts[0].clusters++] = cluster;
}

}  // namespace framelane::cpu
