// Reductions of pictures, and distances between vectors.
#include "kernels/core/distance.cuh"
#include "kernels/core/image_reduce.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/gpu/packed.cuh"

namespace framelane::gpu {
namespace {

using Words = core::Values<unsigned, 4>;

template <class T>
__device__ Words words_of(const core::Chunk<T>& chunk) {
    Words words;
    memcpy(&words, &chunk, sizeof(words));
    return words;
}

struct StatisticsReducer {
    using Value = Statistics;
    using Op = CombineStatistics;

    __device__ static Value identity() { return {}; }
    __device__ static Value of(uint8_t level, int index) {
        return {level, static_cast<uint64_t>(level * level), 1, {level, index}, {level, index}};
    }

    __device__ static void add_chunk(Value& value, const core::Chunk<uint8_t>& chunk, int index) {
        // With a byte's position in its low bits, a 16-bit extreme also says where it first occurs.
        const Words words = words_of(chunk);
        unsigned sum = 0, square_sum = 0, low = ~0U, high = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const unsigned word = words.at[i], positions = 0x03020100 + 0x04040404 * i;
            sum = __dp4a(word, 0x01010101U, sum);
            square_sum = __dp4a(word, word, square_sum);
            low = __vminu2(
                low, __vminu2(__byte_perm(positions, word, 0x5140), __byte_perm(positions, word, 0x7362)));
            high = __vmaxu2(
                high, __vmaxu2(__byte_perm(~positions, word, 0x5140), __byte_perm(~positions, word, 0x7362)));
        }
        const int least = min(low & 0xffff, low >> 16), greatest = max(high & 0xffff, high >> 16);
        value = Op{}(value, Value{sum,
                                  square_sum,
                                  16,
                                  {least >> 8, index + (least & 255)},
                                  {greatest >> 8, index + (~greatest & 255)}});
    }
};

struct GraySumReducer {
    using Value = uint64_t;
    using Op = core::Sum;

    __device__ static Value identity() { return 0; }
    __device__ static Value of(uint8_t level, int /*index*/) { return level; }
    __device__ static void add_chunk(Value& value, const core::Chunk<uint8_t>& chunk, int /*index*/) {
        unsigned sum = 0;
#pragma unroll
        for (const unsigned word : words_of(chunk).at) sum = __dp4a(word, 0x01010101U, sum);
        value += sum;
    }
};

struct ColorSumReducer {
    using Value = ChannelSums;
    using Op = core::Each<core::Sum>;

    __device__ static Value identity() { return {}; }
    __device__ static Value of(Rgba pixel, int /*index*/) { return {{pixel.r, pixel.g, pixel.b, pixel.a}}; }
    __device__ static void add_chunk(Value& value, const core::Chunk<Rgba>& chunk, int /*index*/) {
        Lanes sums{};
#pragma unroll
        for (const unsigned word : words_of(chunk).at) sums = sums + Lanes::of(word);
#pragma unroll
        for (int channel = 0; channel < 4; ++channel) value.at[channel] += sums[channel];
    }
};

struct SummaryReducer {
    using Value = ValueSummary;
    using Op = CombineSummaries;

    __device__ static Value identity() { return {}; }
    __device__ static Value of(float value, int /*index*/) { return {value, value, value}; }
};

struct LineSumReducer {
    using Value = uint32_t;
    using Op = core::Sum;

    __device__ static Value identity() { return 0; }
    __device__ static Value of(uint8_t level, int /*index*/) { return level; }
};

template <class Reducer, class T, class Result>
void reduce(CudaBackend& backend, ImageView<const T> src, ConstPixels mask, Result* result) {
    constexpr int threads = 512;
    const int blocks = backend.blocks_for(src.size.area() * sizeof(T), 16 * threads, 2);
    core::launch(core::reduce_to_scalar<Reducer, T, Result>, blocks, threads, 0, backend.stream(), src, mask,
                 backend.workspace(), result);
    check_launch();
}

constexpr int distance_threads = 256, cached_words = 8;

/// Each warp keeps the query in registers and takes candidates in turn.
template <class Metric>
__global__ void distances_by_warp(ImageView<const uint32_t> queries, ImageView<const uint32_t> candidates,
                                  uint64_t* results) {
    core::await_earlier_work();
    const core::CachedVector<uint32_t, cached_words> cached(queries.row(blockIdx.y), candidates.size.width,
                                                            core::lane_rank(), core::warp_size);
    const int warps = gridDim.x * blockDim.x / core::warp_size;
    for (int i = (blockIdx.x * blockDim.x + threadIdx.x) / core::warp_size; i < candidates.size.height;
         i += warps) {
        const uint64_t distance = core::warp_distance(cached, candidates.row(i), Metric{});
        if (core::lane_rank() == 0) results[blockIdx.y * candidates.size.height + i] = distance;
    }
}

template <class Metric>
__global__ void distances_by_block(ImageView<const uint32_t> queries, ImageView<const uint32_t> candidates,
                                   uint64_t* results) {
    __shared__ core::BlockScratch<uint64_t> scratch;
    core::await_earlier_work();
    const core::CachedVector<uint32_t, cached_words> cached(queries.row(blockIdx.y), candidates.size.width,
                                                            threadIdx.x, blockDim.x);
    for (int i = blockIdx.x; i < candidates.size.height; i += gridDim.x) {
        const uint64_t distance = core::block_distance(cached, candidates.row(i), Metric{}, scratch);
        if (threadIdx.x == 0) results[blockIdx.y * candidates.size.height + i] = distance;
        __syncthreads();
    }
}

template <class Metric>
void measure_distances(CudaBackend& backend, ImageView<const uint32_t> queries,
                       ImageView<const uint32_t> candidates, uint64_t* results) {
    const bool fits_warp = candidates.size.width <= cached_words * core::warp_size;
    const int blocks =
        backend.blocks_for(candidates.size.height, fits_warp ? distance_threads / core::warp_size : 1, 4);
    const auto kernel = fits_warp ? distances_by_warp<Metric> : distances_by_block<Metric>;
    core::launch(kernel, dim3(blocks, queries.size.height), distance_threads, 0, backend.stream(), queries,
                 candidates, results);
    check_launch();
}

}  // namespace

void CudaBackend::statistics(ConstPixels gray, ConstPixels mask, Statistics* result) {
    reduce<StatisticsReducer>(*this, gray, mask, result);
}

void CudaBackend::channel_sums(ConstPixels src, ChannelSums* result) {
    if (src.channels == 1) return reduce<GraySumReducer>(*this, src, {}, result);
    reduce<ColorSumReducer>(*this, src.as<Rgba>(), {}, result);
}

void CudaBackend::summarize(ImageView<const float> values, ValueSummary* result) {
    reduce<SummaryReducer>(*this, values, {}, result);
}

void CudaBackend::profiles(ConstPixels gray, uint32_t* rows, uint32_t* columns) {
    core::launch(core::reduce_each_row<LineSumReducer, uint8_t>, gray.size.height, 256, 0, stream(), gray,
                 ConstPixels{}, rows);
    core::launch(core::reduce_each_column<LineSumReducer, uint8_t>, ceil_div(gray.size.width, 32),
                 dim3(32, 32), 0, stream(), gray, ConstPixels{}, columns);
    check_launch();
}

void CudaBackend::distances(Metric metric, ImageView<const uint32_t> queries,
                            ImageView<const uint32_t> candidates, uint64_t* results) {
    switch (metric) {
        case Metric::l1: return measure_distances<core::L1>(*this, queries, candidates, results);
        case Metric::squared_l2:
            return measure_distances<core::SquaredL2>(*this, queries, candidates, results);
        case Metric::hamming: return measure_distances<core::Hamming>(*this, queries, candidates, results);
    }
}

}  // namespace framelane::gpu
