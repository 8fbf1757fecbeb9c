#include <atomic>

#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/detect/cpu/peaks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

HWY_FLATTEN float judge_peak(const PeakSearch& shared, int index) {
    const PeakSearch search = shared;
    patch::Workspace work;
    search.describe(index, work);
    int sum = 0;
    for (int tree = 0; tree < search.trees; ++tree) sum += search.leaf(tree, work.values);
    return search.score(index, sum);
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(judge_peak);

void CpuBackend::judge_peaks(const PeakSearch& search, std::span<HogHit> hits, int* count) {
    constexpr int windows_per_task = 512;
    std::atomic<int> found = 0;
    for_each_task(ceil_div(search.windows, windows_per_task), [&](int task) {
        for (int index = task * windows_per_task;
             index < std::min((task + 1) * windows_per_task, search.windows); ++index) {
            if (!search.is_peak(index)) continue;
            const float score = HWY_DYNAMIC_DISPATCH(judge_peak)(search, index);
            if (score >= search.threshold) hits[found++] = {index, score};
        }
    });
    *count = found;
}

}  // namespace framelane::cpu
#endif
