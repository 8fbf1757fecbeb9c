#pragma once

#include <cstddef>
#include <cstdint>

namespace framelane::cpu {

/// It is inlined, and so compiled for the caller's instruction set.
template <class Sum>
[[gnu::always_inline]] inline void inclusive_sums(const uint32_t* values, ptrdiff_t count, Sum* sums,
                                                  Sum sum = 0) {
#pragma omp simd reduction(inscan, + : sum)
    for (ptrdiff_t i = 0; i < count; ++i) {
        sum += values[i];
#pragma omp scan inclusive(sum)
        sums[i] = sum;
    }
}

}  // namespace framelane::cpu
