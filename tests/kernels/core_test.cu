// The reduction core, tested directly.
#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/core/distance.cuh"
#include "kernels/core/image_reduce.cuh"
#include "kernels/gpu/cuda_backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

using namespace core;

constexpr int block_sizes[] = {1, 2, 3, 31, 32, 33, 48, 96, 100, 255, 256, 1000, 1024};

class Core : public GpuTest {
protected:
    gpu::CudaBackend& cuda() const { return dynamic_cast<gpu::CudaBackend&>(backend()); }

    template <class T>
    Array<T> on_host(size_t count) const {
        return backend().array<T>(count, Memory::host);
    }

    void finish() const {
        gpu::check_launch();
        backend().finish();
    }
};

/// x -> a x + b, composed: associative, but it does not commute.
struct Affine {
    uint32_t a, b;
    bool operator==(const Affine&) const = default;
};
struct Compose {
    HOST_DEVICE Affine operator()(Affine f, Affine g) const { return {f.a * g.a, g.a * f.b + g.b}; }
};

/// Two keys with opposite comparators, one of which carries values, and a plain sum beside them.
struct Summary {
    struct Tagged {
        float key;
        int index;
        int16_t tag;
        uint8_t flag;
        bool operator==(const Tagged&) const = default;
    } best;
    Located<int> least;
    int64_t total;
    bool operator==(const Summary& other) const {
        return best == other.best && least.key == other.least.key && least.index == other.least.index &&
               total == other.total;
    }
};
using Summarize =
    Members<Member<&Summary::best, Greatest>, Member<&Summary::least, Least>, Member<&Summary::total, Sum>>;

template <class T>
struct Outcome {
    T reduced, all_reduced, exclusive, inclusive, total;
};

template <class T, class Op>
__global__ void __launch_bounds__(1024) run_block_pieces(const T* values, T identity, Outcome<T>* outcomes) {
    __shared__ BlockScratch<T> scratch;
    const T value = values[thread_rank()];
    Outcome<T>& out = outcomes[thread_rank()];
    out.reduced = block_reduce(value, Op{}, scratch);
    __syncthreads();
    out.all_reduced = block_all_reduce(value, Op{}, scratch);
    __syncthreads();
    const Scanned<T> scanned = block_scan(value, Op{}, identity, scratch);
    out.exclusive = scanned.exclusive;
    out.inclusive = scanned.inclusive;
    out.total = scanned.total;
}

template <class T, class Op>
__global__ void __launch_bounds__(1024)
    run_grid_reduce(const T* values, T identity, GridWorkspace workspace, T* result) {
    grid_reduce(values[blockIdx.x * block_threads() + thread_rank()], Op{}, identity, workspace, result);
}

/// Block reduce, block scan and grid reduce at every block size, against a plain loop.
template <class Op, class T, class Make>
void check_all_sizes(gpu::CudaBackend& backend, T identity, Make make) {
    constexpr int blocks = 37;
    std::mt19937 random(7);
    std::vector<dim3> shapes(std::begin(block_sizes), std::end(block_sizes));
    shapes.emplace_back(5, 7, 3);
    for (const dim3 shape : shapes) {
        const int threads = static_cast<int>(shape.x * shape.y * shape.z);
        SCOPED_TRACE(testing::Message() << threads << " threads, " << sizeof(T) << " bytes");
        std::vector<T> values, prefixes{identity};
        for (int i = 0; i < blocks * threads; ++i) {
            values.push_back(make(random, i));
            prefixes.push_back(Op{}(prefixes.back(), values.back()));
        }

        const auto input = backend.upload<T>(values);
        const auto outcomes = backend.array<Outcome<T>>(threads, Memory::host);
        const auto of_grid = backend.array<T>(1, Memory::host);
        run_block_pieces<T, Op><<<1, shape, 0, backend.stream()>>>(input.data(), identity, outcomes.data());
        run_grid_reduce<T, Op><<<blocks, shape, 0, backend.stream()>>>(input.data(), identity,
                                                                       backend.workspace(), of_grid.data());
        gpu::check_launch();
        backend.finish();

        EXPECT_TRUE(outcomes[0].reduced == prefixes[threads]);
        EXPECT_TRUE(of_grid[0] == prefixes.back());
        for (int i = 0; i < threads; ++i) {
            const Outcome<T>& out = outcomes[i];
            ASSERT_TRUE(out.all_reduced == prefixes[threads] && out.total == prefixes[threads])
                << "thread " << i;
            ASSERT_TRUE(out.exclusive == prefixes[i] && out.inclusive == prefixes[i + 1]) << "thread " << i;
        }
    }
}

template <class T>
T any_bits(std::mt19937& random, int /*index*/) {
    return static_cast<T>(uint64_t{random()} << 32 | random());
}

TEST_F(Core, IntegersOfEveryWidth) {
    check_all_sizes<Sum>(cuda(), uint8_t{0}, any_bits<uint8_t>);
    check_all_sizes<Min>(cuda(), int16_t{INT16_MAX}, any_bits<int16_t>);
    check_all_sizes<Sum>(cuda(), 0U, any_bits<unsigned>);
    check_all_sizes<Min>(cuda(), INT_MAX, any_bits<int>);
    check_all_sizes<Max>(cuda(), 0U, any_bits<unsigned>);
    check_all_sizes<Sum>(cuda(), uint64_t{0}, any_bits<uint64_t>);
}

// Small multiples of a quarter add up exactly in any order.
TEST_F(Core, Floats) {
    check_all_sizes<Sum>(cuda(), 0.0F, [](std::mt19937& random, int /*i*/) {
        return static_cast<float>(random() % 64) / 4 - 8;
    });
    check_all_sizes<Max>(cuda(), -1e300, [](std::mt19937& random, int /*i*/) {
        return -1e-3 * static_cast<double>(random());
    });
}

TEST_F(Core, OperatorThatDoesNotCommute) {
    check_all_sizes<Compose>(cuda(), Affine{1, 0}, [](std::mt19937& random, int /*i*/) {
        return Affine{static_cast<uint32_t>(random() | 1), static_cast<uint32_t>(random())};
    });
}

// There are only three keys, and indices fall, so that nearly every step meets a tie.
TEST_F(Core, KeysWithValuesAndTies) {
    check_all_sizes<Summarize>(
        cuda(), Summary{{-1, INT_MAX, 0, 0}, {INT_MAX, INT_MAX}, 0}, [](std::mt19937& random, int i) {
            const Summary::Tagged best{static_cast<float>(random() % 3), 100000 - i,
                                       static_cast<int16_t>(random()), static_cast<uint8_t>(i)};
            return Summary{best, {static_cast<int>(random() % 3), i}, -int64_t{i} * 1000003};
        });
}

TEST(CoreOperators, TiesGoToTheLowerIndex) {
    const Located<int> early{5, 1}, late{5, 2};
    for (const auto winner :
         {Least{}(early, late), Least{}(late, early), Greatest{}(early, late), Greatest{}(late, early)})
        EXPECT_EQ(winner.index, 1);
}

template <int Width, int Stride>
__global__ void run_warp_groups(const Affine* values, Affine* results) {
    results[threadIdx.x] = warp_all_reduce<Width, Stride>(values[threadIdx.x], Compose{});
}

TEST_F(Core, SubWarpGroups) {
    std::vector<Affine> values(warp_size);
    for (uint32_t i = 0; i < warp_size; ++i) values[i] = {2 * i + 3, i * i + 1};
    const auto input = backend().upload<Affine>(values);
    const auto results = on_host<Affine>(warp_size);
    const std::tuple<void (*)(const Affine*, Affine*), int, int> cases[] = {{run_warp_groups<1, 1>, 1, 1},
                                                                            {run_warp_groups<4, 1>, 4, 1},
                                                                            {run_warp_groups<4, 4>, 4, 4},
                                                                            {run_warp_groups<2, 16>, 2, 16},
                                                                            {run_warp_groups<32, 1>, 32, 1}};
    for (const auto& [kernel, width, stride] : cases) {
        kernel<<<1, warp_size, 0, cuda().stream()>>>(input.data(), results.data());
        finish();
        for (int lane = 0; lane < warp_size; ++lane) {
            const int first = lane - lane / stride % width * stride;
            Affine expected{1, 0};
            for (int i = 0; i < width; ++i) expected = Compose{}(expected, values[first + i * stride]);
            EXPECT_TRUE(results[lane] == expected) << "lane " << lane << " of " << width << " by " << stride;
        }
    }
}

__global__ void compact_multiples(int divisor, int* counter, int* kept) {
    const int number = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) + 1;
    const int slot = warp_claim_slots(number % divisor == 0, counter);
    if (number % divisor == 0) kept[slot] = number;
}

TEST_F(Core, CompactionKeepsEachOnce) {
    for (const int divisor : {1, 7, 100, 5000}) {
        const auto counter = backend().upload<int>(std::vector{0});
        const auto kept = on_host<int>(1280);
        compact_multiples<<<10, 128, 0, cuda().stream()>>>(divisor, counter.data(), kept.data());
        const auto count = backend().download(counter);
        finish();
        ASSERT_EQ(count[0], 1280 / divisor);
        std::sort(kept.begin(), kept.begin() + count[0]);
        for (int i = 0; i < count[0]; ++i) ASSERT_EQ(kept[i], (i + 1) * divisor);
    }
}

struct SumOfRoots {
    using Value = float;
    using Op = Sum;
    __device__ static float identity() { return 0; }
    __device__ static float of(uint8_t level, int /*index*/) { return sqrtf(level); }
};

TEST_F(Core, ImagesReduceToScalarsRowsAndColumnsAndRepeatBitForBit) {
    const Size size{203, 77};
    const HostImage image = noise(size),
                    sparse = generate(size, 1, [](int x, int y, int /*c*/) { return (x + y) % 3; }),
                    empty(size);
    for (const int offset : {0, 5})
        for (const HostImage* mask : {static_cast<const HostImage*>(nullptr), &sparse, &empty}) {
            std::vector<double> rows(size.height), columns(size.width);
            for (int i = 0; i < size.area(); ++i) {
                const double root = mask == nullptr || mask->bytes[i] != 0 ? std::sqrt(image.bytes[i]) : 0;
                rows[i / size.width] += root;
                columns[i % size.width] += root;
            }
            const GuardedImage guarded(backend(), image, offset);
            const ConstPixels src = guarded.view();
            const Picture chosen = mask != nullptr ? upload(backend(), *mask) : Picture{};
            const auto scalars = on_host<float>(8), by_row = on_host<float>(size.height),
                       by_column = on_host<float>(size.width);
            for (float& scalar : scalars)
                reduce_to_scalar<SumOfRoots>
                    <<<19, 100, 0, cuda().stream()>>>(src, chosen, cuda().workspace(), &scalar);
            reduce_each_row<SumOfRoots><<<size.height, 48, 0, cuda().stream()>>>(src, chosen, by_row.data());
            reduce_each_column<SumOfRoots><<<ceil_div(size.width, 32), dim3(32, 32), 0, cuda().stream()>>>(
                src, chosen, by_column.data());
            finish();

            const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
            EXPECT_NEAR(scalars[0], total, 1e-5 * total);
            for (const float scalar : scalars) EXPECT_EQ(scalar, scalars[0]);
            for (int y = 0; y < size.height; ++y) ASSERT_NEAR(by_row[y], rows[y], 1e-5 * rows[y]);
            for (int x = 0; x < size.width; ++x) ASSERT_NEAR(by_column[x], columns[x], 1e-5 * columns[x]);
        }
}

__global__ void __launch_bounds__(1024)
    run_distances(const float* a, const float* b, int length, float* results) {
    __shared__ BlockScratch<float> scratch;
    const float by_block = block_distance(CachedVector<float, 2>(a, length, thread_rank(), block_threads()),
                                          b, SquaredL2{}, scratch);
    if (thread_rank() == 0) results[0] = by_block;
    if (block_threads() == warp_size)
        results[1 + lane_rank()] =
            warp_distance(CachedVector<float, 2>(a, length, lane_rank(), warp_size), b, L1{});
}

TEST_F(Core, FloatDistancesWithinAndBeyondTheCache) {
    for (const int length : {0, 1, 50, 3000}) {
        std::vector<float> values(2 * length + 1);
        for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 11) - 4;
        float l1 = 0, l2 = 0;
        for (int i = 0; i < length; ++i) {
            const float difference = values[i] - values[length + i];
            l1 += std::abs(difference);
            l2 += difference * difference;
        }
        const auto input = backend().upload<float>(values);
        const auto results = on_host<float>(1 + warp_size);
        for (const int threads : block_sizes) {
            run_distances<<<1, threads, 0, cuda().stream()>>>(input.data(), &input[length], length,
                                                              results.data());
            finish();
            EXPECT_EQ(results[0], l2) << length << " by " << threads;
        }
        for (const float of_lane : results.subspan(1)) EXPECT_EQ(of_lane, l1);
    }
}

}  // namespace
}  // namespace framelane::test
