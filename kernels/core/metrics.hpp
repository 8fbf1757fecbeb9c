// What one pair of elements adds to the distance between two vectors.
#pragma once

#include <bit>

#include "kernels/arithmetic.hpp"

namespace framelane::core {

struct L1 {
    HOST_DEVICE uint32_t operator()(uint8_t a, uint8_t b) const { return magnitude(a - b); }
    HOST_DEVICE uint64_t operator()(uint32_t a, uint32_t b) const { return a > b ? a - b : b - a; }
    HOST_DEVICE float operator()(float a, float b) const { return a > b ? a - b : b - a; }
};

/// The square of the Euclidean distance: it sorts alike, and stays exact for integers.
struct SquaredL2 {
    template <class T>
    HOST_DEVICE auto operator()(T a, T b) const {
        const auto difference = L1{}(a, b);
        return difference * difference;
    }
};

struct Hamming {
    HOST_DEVICE uint64_t operator()(uint32_t a, uint32_t b) const {
#ifdef __CUDA_ARCH__
        return __popc(a ^ b);
#else
        return std::popcount(a ^ b);
#endif
    }
};

}  // namespace framelane::core
