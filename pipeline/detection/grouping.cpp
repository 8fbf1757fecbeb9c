#include "pipeline/detection/grouping.hpp"

#include <numeric>

namespace framelane {
namespace {

constexpr double similarity = 0.2;
constexpr int least_cluster = 3;

std::vector<ScoredBox> suppress(const std::vector<ScoredBox>& best_first, double overlap) {
    std::vector<ScoredBox> kept;
    for (const ScoredBox& hit : best_first)
        if (std::ranges::none_of(kept, [&](const ScoredBox& better) {
                return intersection_over_union(better.box, hit.box) > overlap;
            }))
            kept.push_back(hit);
    return kept;
}

double tolerance(const Box& a, const Box& b) {
    return similarity * (std::min(a.width, b.width) + std::min(a.height, b.height)) / 2;
}

bool similar(const Box& a, const Box& b) {
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                     std::abs(a.bottom() - b.bottom())}) <= tolerance(a, b);
}

struct Cluster {
    ScoredBox mean{};
    int count = 0;
};

/// Connected components of `similar`, by a union-find over boxes that are sorted from left to right.
std::vector<Cluster> find_clusters(std::vector<ScoredBox> hits) {
    std::ranges::stable_sort(hits, {}, [](const ScoredBox& hit) { return hit.box.x; });
    std::vector<size_t> parents(hits.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](size_t i) {
        while (parents[i] != i) i = parents[i] = parents[parents[i]];
        return i;
    };
    for (size_t i = 0; i < hits.size(); ++i) {
        const Box& box = hits[i].box;
        for (size_t j = i + 1; j < hits.size() && hits[j].box.x <= box.x + tolerance(box, box); ++j)
            if (similar(box, hits[j].box)) parents[root(j)] = root(i);
    }

    std::vector<Cluster> clusters(hits.size());
    for (size_t i = 0; i < hits.size(); ++i) {
        auto& [mean, count] = clusters[root(i)];
        mean.score = count++ == 0 ? hits[i].score : std::max(mean.score, hits[i].score);
        for (const auto side : {&Box::x, &Box::y, &Box::width, &Box::height})
            mean.box.*side += (hits[i].box.*side - mean.box.*side) / count;
    }
    std::erase_if(clusters, [](const Cluster& cluster) { return cluster.count < least_cluster; });
    return clusters;
}

std::vector<ScoredBox> cluster_means(std::vector<ScoredBox> hits) {
    const std::vector<Cluster> clusters = find_clusters(std::move(hits));
    std::vector<ScoredBox> kept;
    for (const Cluster& cluster : clusters) {
        const Box& box = cluster.mean.box;
        const auto swallows = [&](const Cluster& other) {
            const Box around = other.mean.box.grown(similarity);
            return other.count > cluster.count && box.x >= around.x && box.y >= around.y &&
                   box.right() <= around.right() && box.bottom() <= around.bottom();
        };
        if (std::ranges::none_of(clusters, swallows)) kept.push_back(cluster.mean);
    }
    return kept;
}

}  // namespace

std::vector<ScoredBox> group(std::vector<ScoredBox> hits, Grouping grouping, double overlap) {
    if (grouping == Grouping::opencv) hits = cluster_means(std::move(hits));
    std::ranges::stable_sort(hits, std::greater{}, &ScoredBox::score);
    return grouping == Grouping::nms ? suppress(hits, overlap) : hits;
}

}  // namespace framelane
