// One launch lists the peaks, and in a second a block judges each, so the host is not asked in between.
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

constexpr int peak_threads = 256;
#if __CUDA_ARCH__ == 750
constexpr int resident_blocks = 4;  // Its multiprocessors hold only 1024 threads.
#else
constexpr int resident_blocks = 6;
#endif

__global__ void list_peaks(PeakSearch search, int* peaks, int* peak_count) {
    core::await_earlier_work();
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    const bool is_peak = index < search.windows && search.is_peak(index);
    const int slot = core::warp_claim_slots(is_peak, peak_count);
    if (is_peak) peaks[slot] = index;
}

__global__ void __launch_bounds__(peak_threads, resident_blocks)
    judge_listed(PeakSearch search, const int* peaks, int* peak_count, HogHit* hits, int* found, int* count,
                 unsigned* ticket) {
    __shared__ patch::Workspace work;
    __shared__ core::BlockScratch<int> scratch;
    core::await_earlier_work();
    for (int i = blockIdx.x, end = *peak_count; i < end; i += gridDim.x) {
        search.describe(peaks[i], work);
        int sum = 0;
#pragma unroll 4
        for (int tree = threadIdx.x; tree < search.trees; tree += peak_threads)
            sum += search.leaf(tree, work.values);
        sum = core::block_reduce(sum, core::Sum{}, scratch);
        if (threadIdx.x != 0) continue;
        if (const float score = search.score(peaks[i], sum); score >= search.threshold)
            hits[atomicAdd(found, 1)] = {peaks[i], score};
    }
    if (core::arrives_last(ticket) && threadIdx.x == 0) {
        *count = atomicExch(found, 0);
        *peak_count = 0;
    }
}

}  // namespace

void CudaBackend::judge_peaks(const PeakSearch& search, std::span<HogHit> hits, int* count) {
    const auto peaks = array<int>(hits.size());
    auto* tallies = reinterpret_cast<int*>(counters());
    core::launch(list_peaks, ceil_div(search.windows, peak_threads), peak_threads, 0, stream(), search,
                 peaks.data(), tallies);
    core::launch(judge_listed, blocks_for(std::ssize(hits), 1, 6), peak_threads, 0, stream(), search,
                 peaks.data(), tallies, hits.data(), tallies + 1, count, workspace().ticket);
    check_launch();
}

}  // namespace framelane::gpu
