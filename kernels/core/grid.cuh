// Combining the blocks of a one-dimensional grid within a single launch.
#pragma once

#include "kernels/core/block.cuh"
#include "kernels/core/grid_workspace.hpp"

namespace framelane::core {

/// Every thread of the grid calls once. Returns true to all threads of the block that arrives last, which
/// then sees what every block wrote before calling. Synchronises the block.
__device__ inline bool arrives_last(unsigned* ticket) {
    __syncthreads();
    bool last = false;
    if (thread_rank() == 0) {
        // Wraps to zero for the next launch. Acquire and release cost less than two full fences.
        unsigned before = 0;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(ticket), "r"(gridDim.x - 1)
                     : "memory");
        last = before == gridDim.x - 1;
    }
    return __syncthreads_or(last) != 0;
}

/// Every thread of a grid of at most `max_blocks` blocks calls once; `*result` is written by the end of
/// the launch. Values are combined in the order of blocks and threads, whichever finishes first, so a
/// launch of the same shape repeats bit for bit.
template <class T, class Op, class Result>
__device__ void grid_reduce(T value, Op op, T identity, GridWorkspace workspace, Result* result) {
    static_assert(sizeof(T) <= GridWorkspace::max_value_bytes);
    __shared__ BlockScratch<T> scratch;
    auto* partials = static_cast<T*>(workspace.partials);

    value = block_reduce(value, op, scratch);
    if (thread_rank() == 0) partials[blockIdx.x] = value;
    if (!arrives_last(workspace.ticket)) return;

    const int blocks = gridDim.x, share = ceil_div(blocks, block_threads());
    value = identity;
    for (int i = thread_rank() * share; i < min((thread_rank() + 1) * share, blocks); ++i)
        value = op(value, partials[i]);
    value = block_reduce(value, op, scratch);
    if (thread_rank() == 0) *result = Result{value};
}

}  // namespace framelane::core
