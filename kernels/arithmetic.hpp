// Small integer helpers that host and device code share.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE __attribute__((always_inline)) inline
#endif

#if defined(__CUDA_ARCH__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

// No pass of the next loop reads what another writes.
#if defined(__CUDACC__) || defined(__clang__)
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace framelane {

template <class T>
HOST_DEVICE constexpr T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
HOST_DEVICE constexpr T greater(T a, T b) {
    return a < b ? b : a;
}

template <class T>
HOST_DEVICE constexpr T clamped(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

HOST_DEVICE constexpr int magnitude(int value) {
    return value < 0 ? -value : value;
}

HOST_DEVICE constexpr uint8_t saturate(int value) {
    return static_cast<uint8_t>(clamped(value, 0, 255));
}

template <class T>
HOST_DEVICE constexpr T ceil_div(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
HOST_DEVICE constexpr T round_up(T value, T multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// Rounds toward minus infinity. `divisor` is positive.
HOST_DEVICE constexpr int floor_div(int value, int divisor) {
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

/// Divides by 2 to the power `bits`, rounding halves up.
HOST_DEVICE constexpr int round_shift(int value, int bits) {
    return (value + (1 << bits >> 1)) >> bits;
}

/// Of levels whose windows are numbered through, the one that has that window.
template <class Level>
HOST_DEVICE const Level* last_starting_by(const Level* levels, int count, int window) {
    for (; count > 1; count -= count / 2)
        if (levels[count / 2].first_window <= window) levels += count / 2;
    return levels;
}

}  // namespace framelane
