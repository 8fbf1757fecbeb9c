// Separable filters: one fused launch up to 15 taps, and a launch per direction beyond.
#include <algorithm>

#include "kernels/core/launch.cuh"
#include "kernels/gpu/per_pixel.cuh"
#include "kernels/gpu/stencil.cuh"

namespace framelane::gpu {
namespace {

using Sums = core::Values<int, 4>;

/// Adds two signed taps times the matching bytes of two words to each of four sums.
__device__ void add_two_taps(Sums& sums, int taps, unsigned first, unsigned second) {
    const unsigned low = __byte_perm(first, second, 0x5140), high = __byte_perm(first, second, 0x7362);
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sums.at[0]) : "r"(taps), "r"(low));
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sums.at[1]) : "r"(taps), "r"(low));
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sums.at[2]) : "r"(taps), "r"(high));
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sums.at[3]) : "r"(taps), "r"(high));
}

__device__ unsigned finish(const Sums& sums, FilterScaling scaling) {
    return pack_saturated(scaling.after_columns(sums.at[0]), scaling.after_columns(sums.at[1]),
                          scaling.after_columns(sums.at[2]), scaling.after_columns(sums.at[3]));
}

template <int Channels, int Radius>
struct ShortFilter : Stencil<Channels, Radius, (Radius > 2 ? 16 : 8)> {
    using Row = Sums;
    int row_pairs[Radius + 1] = {};
    int column[2 * Radius + 1] = {};
    FilterScaling scaling;

    explicit ShortFilter(const SeparableFilter& filter) : scaling(filter.scaling) {
        for (int i = 0; i <= Radius; ++i)
            row_pairs[i] = tap_pair(filter.row, 2 * i - Radius + filter.row_radius());
        std::ranges::copy(filter.column, column + Radius - filter.column_radius());
    }

    __device__ Row prepare(const unsigned* words) const {
        Sums sums{};
#pragma unroll
        for (int i = 0; i <= Radius; ++i)
            add_two_taps(sums, row_pairs[i], this->neighbour(words, 2 * i - Radius),
                         i < Radius ? this->neighbour(words, 2 * i + 1 - Radius) : 0);
#pragma unroll
        for (int& sum : sums.at) sum = scaling.after_rows(sum);
        return sums;
    }

    __device__ unsigned combine(const Row* window) const {
        Sums sums{};
#pragma unroll
        for (int tap = 0; tap <= 2 * Radius; ++tap)
#pragma unroll
            for (int i = 0; i < 4; ++i) sums.at[i] += column[tap] * window[tap].at[i];
        return finish(sums, scaling);
    }
};

using Middle = core::Chunk<int16_t, 4>;

/// Padded with zeros to start and end at a multiple of four pixels from the centre.
struct LongRowTaps {
    int reach;
    int pairs[max_taps / 2 + 4];

    explicit LongRowTaps(const SeparableFilter& filter) : reach(round_up(filter.row_radius(), 4)), pairs{} {
        for (int i = 0; i < reach + 2; ++i)
            pairs[i] = tap_pair(filter.row, 2 * i - reach + filter.row_radius());
    }
};

constexpr int long_columns = 128, long_rows = 4;

template <int Channels>
__host__ __device__ constexpr int long_halo(int reach) {
    return round_up((reach + 4) * Channels, 16);
}

template <int Channels>
__global__ void __launch_bounds__(long_columns* long_rows)
    filter_long_rows(ConstPixels src, ImageView<Middle> dst, const __grid_constant__ LongRowTaps taps,
                     FilterScaling scaling, Border border) {
    extern __shared__ uint4 tile[];
    core::await_earlier_work();
    const int halo = long_halo<Channels>(taps.reach), chunks = (4 * long_columns + 2 * halo) / 16;
    const int word = blockIdx.x * long_columns + threadIdx.x, y = blockIdx.y * long_rows + threadIdx.y;
    load_tile<Channels, long_columns * long_rows>(tile, long_rows, chunks, src,
                                                  blockIdx.x * 4 * long_columns - halo,
                                                  blockIdx.y * long_rows, taps.reach, border);
    if (word >= dst.size.width || y >= dst.size.height) return;

    const unsigned* words = reinterpret_cast<const unsigned*>(tile + threadIdx.y * chunks) +
                            (halo - taps.reach * Channels) / 4 + threadIdx.x;
    Sums sums{};
    for (int i = 0; i < taps.reach + 2; i += 2, words += Channels) {
        add_two_taps(sums, taps.pairs[i], words[0], word_at(words, Channels));
        add_two_taps(sums, taps.pairs[i + 1], word_at(words, 2 * Channels), word_at(words, 3 * Channels));
    }
    Middle out;
#pragma unroll
    for (int i = 0; i < 4; ++i) out.at[i] = static_cast<int16_t>(scaling.after_rows(sums.at[i]));
    dst(word, y) = out;
}

/// Makes four bytes of eight rows, so that each value loaded serves eight taps.
struct FilterLongColumns {
    static constexpr int rows = 8;
    ImageView<const Middle> src;
    Pixels dst;
    const int* taps;  ///< With `rows - 1` zeros on either side.
    int radius;
    FilterScaling scaling;
    Border border;

    __device__ void operator()(int word, int band) const {
        Sums sums[rows] = {};
#pragma unroll 4
        for (int tap = 0; tap < 2 * radius + rows; ++tap) {
            const int y = border_index(band * rows + tap - radius, src.size.height, border);
            const Middle values = y < 0 ? Middle{} : core::load_chunk<4>(src(word, y).at);
#pragma unroll
            for (int row = 0; row < rows; ++row)
#pragma unroll
                for (int i = 0; i < 4; ++i) sums[row].at[i] += taps[tap + rows - 1 - row] * values.at[i];
        }
#pragma unroll
        for (int row = 0; row < rows; ++row)
            if (const int y = band * rows + row; y < dst.size.height)
                store_word(dst, 4 * word, y, finish(sums[row], scaling));
    }
};

template <int Channels>
void filter_long(CudaBackend& backend, ConstPixels src, Pixels dst, const SeparableFilter& filter,
                 Border border) {
    const auto middle = backend.image<Middle>({ceil_div(src.row_length(), 4), src.size.height});
    const LongRowTaps row_taps(filter);
    const dim3 grid(ceil_div(middle.size.width, long_columns), ceil_div(middle.size.height, long_rows));
    const int tile_bytes = long_rows * (4 * long_columns + 2 * long_halo<Channels>(row_taps.reach));
    core::launch(filter_long_rows<Channels>, grid, dim3(long_columns, long_rows), tile_bytes,
                 backend.stream(), src, middle, row_taps, filter.scaling, border);
    check_launch();

    constexpr int rows = FilterLongColumns::rows;
    std::vector<int> padded(filter.column.size() + 2 * (rows - 1));
    std::ranges::copy(filter.column, padded.begin() + rows - 1);
    const auto taps = backend.upload<int>(padded);
    launch_per_pixel(
        backend.stream(), {middle.size.width, ceil_div(middle.size.height, rows)},
        FilterLongColumns{middle, dst, taps.data(), filter.column_radius(), filter.scaling, border});
}

}  // namespace

void CudaBackend::separable_filter(ConstPixels src, Pixels dst, const SeparableFilter& filter,
                                   Border border) {
    const int radius = std::max(filter.row_radius(), filter.column_radius());
    with_channels(src, [&](auto channels) {
        if (radius <= 2) return launch_stencil(stream(), ShortFilter<channels, 2>(filter), src, dst, border);
        if (radius <= 4) return launch_stencil(stream(), ShortFilter<channels, 4>(filter), src, dst, border);
        if (radius <= 7) return launch_stencil(stream(), ShortFilter<channels, 7>(filter), src, dst, border);
        filter_long<channels>(*this, src, dst, filter, border);
    });
}

}  // namespace framelane::gpu
