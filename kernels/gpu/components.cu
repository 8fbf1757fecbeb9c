// Connected components, by a union-find over runs. A thread has one word, which holds 32 pixels of a row.
#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/gpu/union_find.cuh"

namespace framelane::gpu {
namespace {

constexpr int component_threads = 128;
constexpr int word_bits = 32;
constexpr int runs_in_word = word_bits / 2;

struct Labelling {
    ConstPixels mask;
    int words_in_row, word_count;
    unsigned* words;
    int* parents;
    Component* extents;  ///< Of each run. Those of roots grow to their whole components.
};

/// No two runs start in the same pair of pixels.
__device__ int node_of(int word, unsigned run) {
    return word * runs_in_word + (__ffs(run) - 1) / 2;
}

/// Gives each run of set bits as a mask of its own.
template <class Visit>
__device__ void for_each_run(unsigned bits, Visit visit) {
    while (bits != 0) {
        const unsigned rest = bits & (bits + (bits & -bits));
        visit(bits ^ rest);
        bits = rest;
    }
}

__device__ int own_word() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void find_runs(Labelling work) {
    core::await_earlier_work();
    const int word = own_word();
    if (word >= work.word_count) return;
    const int y = word / work.words_in_row;
    const int left = word % work.words_in_row * word_bits;
    unsigned bits = 0;
    for (int i = 0; i < min(word_bits, work.mask.size.width - left); ++i)
        bits |= (work.mask(left + i, y) >= least_mask_level ? 1U : 0U) << i;
    work.words[word] = bits;
    for_each_run(bits, [&](unsigned run) {
        const int node = node_of(word, run);
        const int start = left + __ffs(run) - 1;
        work.parents[node] = node;
        work.extents[node] = {y, start, y + 1, start + __popc(run), __popc(run)};
    });
}

__global__ void link_runs(Labelling work) {
    core::await_earlier_work();
    const int word = own_word();
    if (word >= work.word_count) return;
    const int column = word % work.words_in_row;
    const int above = word - work.words_in_row;
    for_each_run(work.words[word], [&](unsigned run) {
        const auto link_to = [&](int other_word, unsigned touched) {
            if (touched == 0) return;
            for_each_run(work.words[other_word], [&](unsigned other) {
                if ((other & touched) != 0)
                    unite(work.parents, node_of(word, run), node_of(other_word, other));
            });
        };
        const unsigned at_left = column > 0 ? run << (word_bits - 1) : 0;
        const unsigned at_right = column + 1 < work.words_in_row ? run >> (word_bits - 1) : 0;
        link_to(word - 1, at_left);
        if (above < 0) return;
        link_to(above - 1, at_left);
        link_to(above, run | run << 1 | run >> 1);
        link_to(above + 1, at_right);
    });
}

/// A root is the first run of its component, so its top is right already.
__global__ void add_runs_to_roots(Labelling work) {
    core::await_earlier_work();
    const int word = own_word();
    if (word >= work.word_count) return;
    for_each_run(work.words[word], [&](unsigned run) {
        const int node = node_of(word, run);
        const int root = find_root(work.parents, node);
        if (root == node) return;
        const Component part = work.extents[node];
        Component& whole = work.extents[root];
        atomicMin(&whole.left, part.left);
        atomicMax(&whole.right, part.right);
        atomicMax(&whole.bottom, part.bottom);
        atomicAdd(&whole.area, part.area);
    });
}

__global__ void list_roots(Labelling work, int min_area, Component* components, int* found, int* count,
                           unsigned* ticket) {
    core::await_earlier_work();
    const int word = own_word();
    for_each_run(word < work.word_count ? work.words[word] : 0, [&](unsigned run) {
        const int node = node_of(word, run);
        if (work.parents[node] == node && work.extents[node].area >= min_area)
            components[atomicAdd(found, 1)] = work.extents[node];
    });
    if (core::arrives_last(ticket) && threadIdx.x == 0) *count = atomicExch(found, 0);
}

}  // namespace

void CudaBackend::find_components(ConstPixels mask, int min_area, Component* components, int* count) {
    const int words_in_row = ceil_div(mask.size.width, word_bits);
    const int word_count = words_in_row * mask.size.height;
    const auto words = array<unsigned>(word_count);
    const auto parents = array<int>(words.size() * runs_in_word);
    const auto extents = array<Component>(parents.size());
    const Labelling work{mask, words_in_row, word_count, words.data(), parents.data(), extents.data()};
    const int blocks = ceil_div(word_count, component_threads);
    for (const auto kernel : {find_runs, link_runs, add_runs_to_roots})
        core::launch(kernel, blocks, component_threads, 0, stream(), work);
    core::launch(list_roots, blocks, component_threads, 0, stream(), work, min_area, components,
                 reinterpret_cast<int*>(counters()), count, workspace().ticket);
    check_launch();
}

}  // namespace framelane::gpu
