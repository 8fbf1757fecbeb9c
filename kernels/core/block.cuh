// Reduction and scan among the threads of one block: 1 to 1024 of them, in any shape.
//
// Every thread of the block calls. Values are combined in the order of `thread_rank`, so operators need
// not commute and floats repeat bit for bit. The caller owns the `__shared__` scratch, and must
// `__syncthreads()` before using the same scratch again.
#pragma once

#include "kernels/core/warp.cuh"

namespace framelane::core {

template <class T>
class BlockScratch {
public:
    __device__ T& operator[](int slot) { return reinterpret_cast<T*>(bytes_)[slot]; }

private:
    // Raw bytes, because shared memory cannot run constructors.
    alignas(T) unsigned char bytes_[warp_size * sizeof(T)];
};

namespace detail {

/// Where a thread stands in its block, whose last warp may be short.
struct Seat {
    int warp = thread_rank() / warp_size;
    int lane = lane_rank();
    int warps = ceil_div(block_threads(), int{warp_size});
    int lanes = min(block_threads() - warp * warp_size, warp_size);
};

}  // namespace detail

/// Thread 0 gets the result.
template <class T, class Op>
__device__ T block_reduce(T value, Op op, BlockScratch<T>& scratch) {
    const detail::Seat seat{};
    value = warp_reduce(value, op, seat.lanes);
    if (seat.lane == 0) scratch[seat.warp] = value;
    __syncthreads();
    if (seat.warp == 0 && seat.lane < seat.warps) value = warp_reduce(scratch[seat.lane], op, seat.warps);
    return value;
}

/// Every thread gets the result.
template <class T, class Op>
__device__ T block_all_reduce(T value, Op op, BlockScratch<T>& scratch) {
    value = block_reduce(value, op, scratch);
    if (thread_rank() == 0) scratch[0] = value;
    __syncthreads();
    return scratch[0];
}

template <class T>
struct Scanned {
    T exclusive;  ///< Of the threads before this one.
    T inclusive;  ///< Of those and this one.
    T total;      ///< Of the whole block.
};

/// Every thread gets its own prefixes and the total.
template <class T, class Op>
__device__ Scanned<T> block_scan(T value, Op op, T identity, BlockScratch<T>& scratch) {
    const detail::Seat seat{};
    const T in_warp = warp_exclusive_scan(value, op, identity, seat.lanes);
    if (seat.lane == seat.lanes - 1) scratch[seat.warp] = op(in_warp, value);
    __syncthreads();
    if (seat.warp == 0 && seat.lane < seat.warps)
        scratch[seat.lane] = warp_inclusive_scan(scratch[seat.lane], op, seat.warps);
    __syncthreads();
    const T exclusive = seat.warp == 0 ? in_warp : op(scratch[seat.warp - 1], in_warp);
    return {exclusive, op(exclusive, value), scratch[seat.warps - 1]};
}

}  // namespace framelane::core
