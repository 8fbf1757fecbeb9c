// Distances between vectors, computed by a warp or a block, under any metric of metrics.hpp.
//
// Stages use only the warp's distance between short vectors of integers. Tests reach the rest.
#pragma once

#include "kernels/core/block.cuh"
#include "kernels/core/metrics.hpp"

namespace framelane::core {

/// One side of many comparisons. A team of threads holds up to `Cached` elements each in registers, and
/// reads the rest of a longer vector from memory every time. A `Vector` is anything that can be indexed.
template <class T, int Cached, class Vector = const T*>
class CachedVector {
public:
    /// Each of `team` threads constructs one, with its own `rank`. `vector` must stay readable.
    __device__ CachedVector(Vector vector, int length, int rank, int team)
        : vector_(vector), length_(length), rank_(rank), team_(team) {
#pragma unroll
        for (int i = 0; i < Cached; ++i) cache_[i] = rank + i * team < length ? vector[rank + i * team] : T{};
    }

    /// This thread's share of the distance to `other`.
    template <class Metric>
    __device__ auto share(Vector other, Metric metric) const {
        decltype(metric(T{}, T{})) sum = 0;
#pragma unroll
        for (int i = 0; i < Cached; ++i)
            if (rank_ + i * team_ < length_) sum += metric(cache_[i], other[rank_ + i * team_]);
        for (int i = rank_ + Cached * team_; i < length_; i += team_) sum += metric(vector_[i], other[i]);
        return sum;
    }

private:
    T cache_[Cached];
    Vector vector_;
    int length_, rank_, team_;
};

/// All 32 lanes call, having built `query` as a team of 32; every lane gets the distance.
template <class T, int Cached, class Vector, class Metric>
__device__ auto warp_distance(const CachedVector<T, Cached, Vector>& query,
                              std::type_identity_t<Vector> other, Metric metric) {
    return warp_all_reduce(query.share(other, metric), Sum{});
}

/// All threads call, having built `query` as one team; thread 0 gets the distance. Synchronise before using
/// `scratch` again.
template <class T, int Cached, class Metric, class Distance>
__device__ Distance block_distance(const CachedVector<T, Cached>& query, const T* other, Metric metric,
                                   BlockScratch<Distance>& scratch) {
    return block_reduce(query.share(other, metric), Sum{}, scratch);
}

}  // namespace framelane::core
