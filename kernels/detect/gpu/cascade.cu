// Scans every window of every level, and groups the hits by connected components before the host sees any.
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/gpu/union_find.cuh"

namespace framelane::gpu {
namespace {

constexpr int cascade_threads = 256;

struct CascadeHits {
    Rect* rects;
    int* parents;
    CascadeCluster* sums;
    int *count, *cluster_count;

    __device__ int kept() const { return min(*count, CascadeSearch::max_hits); }
};

/// OpenCV passes over the window after one that fails the first stage. So a window is looked at if an even
/// number of such windows stand right before it.
__device__ bool is_looked_at(const CascadeSearch& search, const CascadeLevel& level, int x, int y) {
    int failed = 0;
    while (failed < x && search.stages_passed(level, x - failed - 1, y, 1) == 0) ++failed;
    return failed % 2 == 0;
}

__global__ void scan_windows(CascadeSearch search, CascadeHits hits) {
    core::await_earlier_work();
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    Rect rect;
    if (index < search.windows) {
        const CascadeLevel level = *last_starting_by(search.levels, search.level_count, index);
        const int x = (index - level.first_window) % level.windows.width,
                  y = (index - level.first_window) / level.windows.width;
        if (search.stages_passed(level, x, y, search.stage_count) == search.stage_count &&
            is_looked_at(search, level, x, y))
            rect = search.in_picture(level, x, y);
    }
    const int slot = core::warp_claim_slots(!rect.empty(), hits.count);
    if (!rect.empty() && slot < CascadeSearch::max_hits) {
        hits.rects[slot] = rect;
        hits.parents[slot] = slot;
        hits.sums[slot] = {};
    }
}

__global__ void link_similar(CascadeHits hits) {
    core::await_earlier_work();
    for (int i = blockIdx.x; i < hits.kept(); i += gridDim.x)
        for (int j = threadIdx.x; j < i; j += blockDim.x)
            if (CascadeSearch::are_similar(hits.rects[i], hits.rects[j])) unite(hits.parents, i, j);
}

/// One block does both steps.
__global__ void sum_clusters(CascadeHits hits, CascadeCluster* clusters, CascadeResult::Counts* counts) {
    core::await_earlier_work();
    const int kept = hits.kept();
    for (int i = threadIdx.x; i < kept; i += blockDim.x) {
        CascadeCluster& sum = hits.sums[find_root(hits.parents, i)];
        const Rect rect = hits.rects[i];
        atomicAdd(&sum.count, 1);
        atomicAdd(&sum.x, rect.x);
        atomicAdd(&sum.y, rect.y);
        atomicAdd(&sum.width, rect.width);
        atomicAdd(&sum.height, rect.height);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kept; i += blockDim.x)
        if (hits.parents[i] == i) clusters[atomicAdd(hits.cluster_count, 1)] = hits.sums[i];
    __syncthreads();
    if (threadIdx.x == 0) *counts = {atomicExch(hits.count, 0), atomicExch(hits.cluster_count, 0)};
}

}  // namespace

void CudaBackend::search_cascade(const CascadeSearch& search, const CascadeResult& result) {
    const auto rects = array<Rect>(CascadeSearch::max_hits);
    const auto parents = array<int>(CascadeSearch::max_hits);
    const auto sums = array<CascadeCluster>(CascadeSearch::max_hits);
    auto* tallies = reinterpret_cast<int*>(counters());
    const CascadeHits hits{rects.data(), parents.data(), sums.data(), tallies, tallies + 1};
    core::launch(scan_windows, ceil_div(search.windows, cascade_threads), cascade_threads, 0, stream(),
                 search, hits);
    if (search.groups)
        core::launch(link_similar, blocks_for(CascadeSearch::max_hits, 1, 4), cascade_threads, 0, stream(),
                     hits);
    core::launch(sum_clusters, 1, 1024, 0, stream(), hits, result.clusters.data(), result.counts.data());
    check_launch();
}

}  // namespace framelane::gpu
