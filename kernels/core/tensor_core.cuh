#pragma once

#include <cuda_fp16.h>

namespace framelane::core {

/// All 32 lanes call: `c` (16x8) += `a` (16x16) times `b` (16x8), in half precision with float sums. With
/// g = lane / 4 and t = lane % 4, a lane holds:
///   a.x, a.z  row g, columns 2t and 2t + 1, then the same 8 further on; a.y, a.w likewise of row g + 8
///   b0, b1    column g, rows 2t and 2t + 1, then the same 8 further on
///   c         row g, columns 2t and 2t + 1; then the same of row g + 8
__device__ inline void multiply_add(float (&c)[4], uint4 a, unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    const auto half_depth = [&](unsigned upper, unsigned lower, unsigned b) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(upper), "r"(lower), "r"(b));
    };
    half_depth(a.x, a.y, b0);
    half_depth(a.z, a.w, b1);
#endif
}

/// Within 0.0005, in one instruction.
__device__ inline float quick_tanh(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline unsigned bits_of(half2 pair) {
    unsigned bits;
    memcpy(&bits, static_cast<const void*>(&pair), sizeof(bits));
    return bits;
}

__device__ inline half2 pair_of(unsigned bits) {
    half2 pair;
    memcpy(static_cast<void*>(&pair), &bits, sizeof(bits));
    return pair;
}

/// All 32 lanes call, and get the `a` of `multiply_add` from shared memory. Lanes 0 to 15 point at the first
/// 8 columns of each row, and the others at the last 8.
__device__ inline uint4 load_left_operand(const uint4* eight_columns) {
    uint4 a;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
                 : "=r"(a.x), "=r"(a.y), "=r"(a.z), "=r"(a.w)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(eight_columns)))
                 : "memory");
    return a;
}

}  // namespace framelane::core
