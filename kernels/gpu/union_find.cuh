// Connected components that any number of threads build at once. A node starts as its own parent, and a
// parent never has a higher index.
#pragma once

#include <cuda/atomic>

namespace framelane::gpu {

/// A root that needs no node.
constexpr int anchored = -1;
using Parent = cuda::atomic_ref<int, cuda::thread_scope_device>;

__device__ inline int find_root(int* parents, int node) {
    for (int child = anchored; node != anchored;) {
        const int parent = Parent(parents[node]).load(cuda::memory_order_relaxed);
        if (parent == node) break;
        // Shortens the way for the others, so that a long line of nodes takes logarithmic time.
        if (child != anchored) Parent(parents[child]).fetch_min(parent, cuda::memory_order_relaxed);
        child = node;
        node = parent;
    }
    return node;
}

__device__ inline void unite(int* parents, int a, int b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    while (a != b) {
        const int lower = min(a, b), higher = max(a, b);
        const int previous = Parent(parents[higher]).fetch_min(lower, cuda::memory_order_relaxed);
        if (previous == higher) return;
        // Another thread linked it first: its target must join this set too.
        a = find_root(parents, previous);
        b = find_root(parents, lower);
    }
}

}  // namespace framelane::gpu
