// Exchange, reduction and scan among the lanes of one warp.
//
// Values are any trivially copyable type. Operators must be associative but need not commute: the lower
// lane's value is always the left operand. No shared memory is used, so there is nothing to synchronise.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/core/operators.hpp"

namespace framelane::core {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = ~0U;

/// A thread's number within its block, of any shape.
__device__ inline int thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline int block_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}
__device__ inline int lane_rank() {
    return thread_rank() % warp_size;
}
__device__ inline unsigned first_lanes(int count) {
    return all_lanes >> (warp_size - count);
}

namespace detail {

template <class T, class ShuffleWord>
__device__ T shuffle_words(T value, ShuffleWord shuffle) {
    static_assert(std::is_trivially_copyable_v<T>);
    unsigned words[ceil_div(sizeof(T), sizeof(unsigned))] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned& word : words) word = shuffle(word);
    memcpy(&value, words, sizeof(T));
    return value;
}

template <class Op>
constexpr bool is_basic = std::is_same_v<Op, Sum> || std::is_same_v<Op, Min> || std::is_same_v<Op, Max>;

#if __CUDA_ARCH__ >= 800
template <class T, class Op>
constexpr bool has_redux = (is_basic<Op> && (std::is_same_v<T, int> || std::is_same_v<T, unsigned>)) ||
                           (std::is_same_v<Op, Sum> && std::is_same_v<T, uint64_t>);

/// In three parts, each with room for the carries of 32 lanes.
__device__ inline uint64_t redux(uint64_t value, Sum /*op*/, unsigned mask) {
    const auto part = [&](int shift) {
        return uint64_t{__reduce_add_sync(mask, static_cast<unsigned>(value >> shift) & 0xffffff)} << shift;
    };
    return part(0) + part(24) + part(48);
}

template <class T>
__device__ T redux(T value, Sum /*op*/, unsigned mask) {
    return __reduce_add_sync(mask, value);
}
template <class T>
__device__ T redux(T value, Min /*op*/, unsigned mask) {
    return __reduce_min_sync(mask, value);
}
template <class T>
__device__ T redux(T value, Max /*op*/, unsigned mask) {
    return __reduce_max_sync(mask, value);
}
#else
template <class T, class Op>
constexpr bool has_redux = false;

template <class T, class Op>
__device__ T redux(T value, Op op, unsigned mask);
#endif

}  // namespace detail

/// The lanes of `mask` call; each gets the value of lane `source`, modulo 32.
template <class T>
__device__ T from_lane(T value, int source, unsigned mask = all_lanes) {
    return detail::shuffle_words(value, [=](unsigned word) { return __shfl_sync(mask, word, source); });
}

/// The lanes of `mask` call; each gets the value `distance` lanes below, or its own if there is none.
template <class T>
__device__ T from_lower_lane(T value, int distance, unsigned mask = all_lanes) {
    return detail::shuffle_words(value, [=](unsigned word) { return __shfl_up_sync(mask, word, distance); });
}

/// The first `lanes` lanes call, and no others; lane 0 gets the result.
template <class T, class Op>
__device__ T warp_reduce(T value, Op op, int lanes = warp_size) {
    const unsigned mask = first_lanes(lanes);
    if constexpr (detail::has_redux<T, Op>) {
        return detail::redux(value, op, mask);
    } else {
        const int lane = lane_rank();
#pragma unroll
        for (int step = 1; step < warp_size; step *= 2) {
            const T higher = from_lane(value, min(lane + step, lanes - 1), mask);
            if (lane + step < lanes) value = op(value, higher);
        }
        return value;
    }
}

/// All 32 lanes call, in groups of `Width` lanes that lie `Stride` apart; every lane gets its group's result.
/// Both are powers of two. `<4, 1>` groups lanes 0 1 2 3, and `<4, 4>` groups lanes 0 4 8 12.
template <int Width = warp_size, int Stride = 1, class T, class Op>
__device__ T warp_all_reduce(T value, Op op) {
    static_assert(warp_size % (Width * Stride) == 0);
    if constexpr (Width == warp_size && detail::has_redux<T, Op>) {
        return detail::redux(value, op, all_lanes);
    } else {
#pragma unroll
        for (int step = Stride; step < Width * Stride; step *= 2) {
            const T other = detail::shuffle_words(
                value, [=](unsigned word) { return __shfl_xor_sync(all_lanes, word, step); });
            value = !detail::is_basic<Op> && (lane_rank() & step) ? op(other, value) : op(value, other);
        }
        return value;
    }
}

/// The first `lanes` lanes call; each gets the reduction of the lanes up to and including itself.
template <class T, class Op>
__device__ T warp_inclusive_scan(T value, Op op, int lanes = warp_size) {
    const int lane = lane_rank();
#pragma unroll
    for (int step = 1; step < warp_size; step *= 2) {
        const T lower = from_lower_lane(value, step, first_lanes(lanes));
        if (lane >= step) value = op(lower, value);
    }
    return value;
}

/// The first `lanes` lanes call; each gets the reduction of the lanes below it, and lane 0 `identity`.
template <class T, class Op>
__device__ T warp_exclusive_scan(T value, Op op, T identity, int lanes = warp_size) {
    const T lower = from_lower_lane(warp_inclusive_scan(value, op, lanes), 1, first_lanes(lanes));
    return lane_rank() == 0 ? identity : lower;
}

/// Compaction. All 32 lanes call; those that `keep` get consecutive slots counted off `*counter`, with one
/// atomic for the warp. The order between warps varies from run to run.
__device__ inline int warp_claim_slots(bool keep, int* counter) {
    const unsigned keepers = __ballot_sync(all_lanes, keep);
    if (keepers == 0) return 0;
    const int lane = lane_rank();
    const int first = from_lane(lane == 0 ? atomicAdd(counter, __popc(keepers)) : 0, 0);
    return first + __popc(keepers & ((1U << lane) - 1));
}

}  // namespace framelane::core
