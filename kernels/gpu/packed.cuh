// Arithmetic on the four bytes of a word at once.
#pragma once

#include "kernels/core/chunk.cuh"

namespace framelane::gpu {

/// The four bytes that start `offset` bytes from `words`, for an offset known at compile time.
__device__ inline unsigned word_at(const unsigned* words, int offset) {
    const int index = offset >> 2, shift = (offset & 3) * 8;
    return shift == 0 ? words[index] : __funnelshift_r(words[index], words[index + 1], shift);
}

__device__ inline int byte_of(unsigned word, int index) {
    return __byte_perm(word, 0, 0x4440 + index);
}

/// A word's bytes widened to 16 bits each. Sums must stay within 0 to 65535.
struct Lanes {
    unsigned even, odd;

    __device__ static Lanes of(unsigned word) { return {word & 0x00ff00ff, __byte_perm(word, 0, 0x4341)}; }
    __device__ static Lanes all(unsigned value) { return {value * 0x10001, value * 0x10001}; }

    __device__ int operator[](int byte) const {
        return (byte % 2 == 0 ? even : odd) >> (byte / 2 * 16) & 0xffff;
    }
    __device__ unsigned low_bytes() const { return __byte_perm(even, odd, 0x6240); }
    __device__ unsigned high_bytes() const { return __byte_perm(even, odd, 0x7351); }

    __device__ Lanes operator+(Lanes other) const { return {even + other.even, odd + other.odd}; }
    __device__ Lanes operator-(Lanes other) const { return {even - other.even, odd - other.odd}; }
    __device__ Lanes operator*(unsigned factor) const { return {even * factor, odd * factor}; }
};

__device__ inline Lanes lane_min(Lanes a, Lanes b) {
    return {__vminu2(a.even, b.even), __vminu2(a.odd, b.odd)};
}
__device__ inline Lanes lane_max(Lanes a, Lanes b) {
    return {__vmaxu2(a.even, b.even), __vmaxu2(a.odd, b.odd)};
}

/// Clamps each to 0..255; `a` becomes the lowest byte.
__device__ inline unsigned pack_saturated(int a, int b, int c, int d) {
    unsigned high, word;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(high) : "r"(d), "r"(c));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(b), "r"(a), "r"(high));
    return word;
}

/// Writes four bytes from byte `x` of a row, a multiple of four, and never past the row's end.
__device__ inline void store_word(Pixels dst, int x, int y, unsigned word) {
    core::Chunk<uint8_t, 4> chunk;
    memcpy(&chunk, &word, sizeof(word));
    core::store_chunk(dst, x, y, chunk);
}

__device__ inline float fast_sqrt(float value) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
}

}  // namespace framelane::gpu
