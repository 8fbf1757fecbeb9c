// Median, erosion and dilation.
#include "kernels/core/launch.cuh"
#include "kernels/gpu/stencil.cuh"
#include "kernels/ops/median.hpp"

namespace framelane::gpu {
namespace {

struct OrderLanes {
    __device__ void operator()(Lanes& a, Lanes& b) const {
        const Lanes low = lane_min(a, b);
        b = lane_max(a, b);
        a = low;
    }
};

template <int Channels, int Radius>
struct NetworkMedian : Stencil<Channels, Radius> {
    static constexpr int side = 2 * Radius + 1;
    using Row = core::Values<Lanes, side>;

    __device__ Row prepare(const unsigned* words) const {
        Row row;
#pragma unroll
        for (int i = 0; i < side; ++i) row.at[i] = Lanes::of(this->neighbour(words, i - Radius));
        sort_network(OrderLanes{}, row.at);
        return row;
    }

    __device__ unsigned combine(const Row* window) const {
        Lanes values[side][side];
#pragma unroll
        for (int i = 0; i < side * side; ++i) values[i / side][i % side] = window[i / side].at[i % side];
        select_median(OrderLanes{}, values);
        return values[Radius][Radius].low_bytes();
    }
};

constexpr int sliding_threads = 64;

__global__ void sliding_median(ConstPixels src, Pixels dst, int radius, int band) {
    __shared__ uint16_t counts[256 * sliding_threads];
    core::await_earlier_work();
    const int byte = blockIdx.x * sliding_threads + threadIdx.x, top = blockIdx.y * band;
    if (byte >= src.row_length()) return;
    // Two counters share a bank's word; give it to threads of different warps.
    const int slot = threadIdx.x % 32 * 2 + threadIdx.x / 32;
    slide_median(src, dst, byte / src.channels, byte % src.channels, top, min(top + band, src.size.height),
                 radius, counts + slot, sliding_threads);
}

template <int Channels, int Radius, Extreme Kind>
struct Morphology : Stencil<Channels, Radius> {
    using Row = Lanes;

    __device__ static Lanes pick(Lanes a, Lanes b) {
        return Kind == Extreme::least ? lane_min(a, b) : lane_max(a, b);
    }

    __device__ Row prepare(const unsigned* words) const {
        Lanes best = Lanes::of(this->neighbour(words, -Radius));
#pragma unroll
        for (int i = 1 - Radius; i <= Radius; ++i) best = pick(best, Lanes::of(this->neighbour(words, i)));
        return best;
    }

    __device__ unsigned combine(const Row* window) const {
        Lanes best = window[0];
#pragma unroll
        for (int i = 1; i <= 2 * Radius; ++i) best = pick(best, window[i]);
        return best.low_bytes();
    }
};

}  // namespace

void CudaBackend::median(ConstPixels src, Pixels dst, int radius) {
    if (radius > max_network_radius) {
        const int band = 32 + 2 * radius;
        const dim3 grid(ceil_div(src.row_length(), sliding_threads), ceil_div(src.size.height, band));
        core::launch(sliding_median, grid, sliding_threads, 0, stream(), src, dst, radius, band);
        return check_launch();
    }
    with_channels(src, [&](auto channels) {
        if (radius == 1)
            return launch_stencil(stream(), NetworkMedian<channels, 1>{}, src, dst, Border::replicate);
        launch_stencil(stream(), NetworkMedian<channels, 2>{}, src, dst, Border::replicate);
    });
}

void CudaBackend::morphology(ConstPixels src, Pixels dst, int radius, Extreme extreme) {
    with_channels(src, [&](auto channels) {
        const auto launch = [&](auto op) { launch_stencil(stream(), op, src, dst, Border::replicate); };
        if (extreme == Extreme::least)
            return radius == 1 ? launch(Morphology<channels, 1, Extreme::least>{})
                               : launch(Morphology<channels, 2, Extreme::least>{});
        return radius == 1 ? launch(Morphology<channels, 1, Extreme::greatest>{})
                           : launch(Morphology<channels, 2, Extreme::greatest>{});
    });
}

}  // namespace framelane::gpu
