#include "kernels/cpu/cpu_backend.hpp"

namespace framelane::cpu {

void CpuBackend::list_candidates(const Predictions& predictions, float threshold, Candidate* candidates,
                                 int* count) {
    *count = 0;
    for (int item = 0, end = predictions.items(); item < end; ++item)
        if (predictions.read(item, threshold, candidates[*count])) ++*count;
}

}  // namespace framelane::cpu
