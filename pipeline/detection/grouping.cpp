#include "pipeline/detection/grouping.hpp"

#include "kernels/disjoint_sets.hpp"

namespace framelane {
namespace {

constexpr double similarity = 0.2;
constexpr int least_cluster = 3;

/// Few boxes are kept, so finding each anew is quicker than sorting all.
std::vector<ScoredBox> suppress(std::vector<ScoredBox> hits, double overlap) {
    std::vector<ScoredBox> kept;
    while (!hits.empty()) {
        const auto best = std::ranges::max_element(hits, {}, &ScoredBox::score);
        const Box box = kept.emplace_back(*best).box;
        hits.erase(best);
        std::erase_if(hits,
                      [&](const ScoredBox& hit) { return intersection_over_union(box, hit.box) > overlap; });
    }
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
    DisjointSets sets(hits.size());
    for (size_t i = 0; i < hits.size(); ++i) {
        const Box& box = hits[i].box;
        for (size_t j = i + 1; j < hits.size() && hits[j].box.x <= box.x + tolerance(box, box); ++j)
            if (similar(box, hits[j].box)) sets.unite(i, j);
    }

    std::vector<Cluster> clusters(hits.size());
    for (size_t i = 0; i < hits.size(); ++i) {
        auto& [mean, count] = clusters[sets.root(i)];
        mean.score = count++ == 0 ? hits[i].score : std::max(mean.score, hits[i].score);
        mean.box = mixed(mean.box, hits[i].box, 1.0 / count);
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
    if (grouping == Grouping::nms) return suppress(std::move(hits), overlap);
    if (grouping == Grouping::opencv) hits = cluster_means(std::move(hits));
    std::ranges::stable_sort(hits, std::greater{}, &ScoredBox::score);
    return hits;
}

std::vector<ScoredBox> suppress_and_blend(std::vector<ScoredBox> hits, double overlap) {
    constexpr double same_object = 0.5, score_per_e = 0.3, doubt = 0.6;
    struct Blend {
        ScoredBox best;
        Box mean;
        double weight = 1;
    };
    std::vector<Blend> kept;
    // Returns whether a kept box has taken it in.
    const auto absorb = [&](const ScoredBox& hit, bool& is_crowded) {
        for (Blend& blend : kept) {
            const double shared = intersection_over_union(blend.best.box, hit.box);
            is_crowded |= shared > overlap;
            if (shared <= std::max(overlap, same_object)) continue;
            const double weight = std::exp(std::min(hit.score - blend.best.score, 0.0) / score_per_e);
            blend.mean = mixed(blend.mean, hit.box, weight / (blend.weight += weight));
            return true;
        }
        return false;
    };

    // Doubtful hits take their turn again, at their lower score.
    std::ranges::stable_sort(hits, std::greater{}, &ScoredBox::score);
    std::vector<ScoredBox> doubtful;
    for (size_t next = 0, next_doubtful = 0; next < hits.size() || next_doubtful < doubtful.size();) {
        const bool again = next_doubtful < doubtful.size() &&
                           (next == hits.size() || doubtful[next_doubtful].score > hits[next].score);
        const ScoredBox hit = again ? doubtful[next_doubtful++] : hits[next++];
        bool is_crowded = false;
        if (absorb(hit, is_crowded)) continue;
        if (is_crowded && !again)
            doubtful.push_back({hit.box, hit.score - doubt});
        else
            kept.push_back({hit, hit.box});
    }
    hits.resize(kept.size());
    std::ranges::transform(kept, hits.begin(),
                           [](const Blend& blend) { return ScoredBox{blend.mean, blend.best.score}; });
    return hits;
}

}  // namespace framelane
