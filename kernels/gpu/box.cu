// The mean of small squares, by sums that slide down the columns and then along the rows. Middling
// ones have a kernel of their own, and large ones are read from the integral image.
#include <array>
#include <utility>

#include "kernels/algorithms.hpp"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/per_pixel.cuh"
#include "kernels/gpu/stencil.cuh"
#include "kernels/gpu/wide_box.cuh"

namespace framelane::gpu {
namespace {

constexpr int box_bytes = 256, box_rows = 32, box_bands = 2, box_threads = 192;

/// Sixteen bytes of means. `sums` holds a 16-bit sum down the column for each byte, from `halo` bytes before
/// them.
template <int Channels, int Radius, int Halo>
__device__ core::Chunk<uint8_t> means_along(const uint4* sums) {
    constexpr unsigned area = (2 * Radius + 1) * (2 * Radius + 1);
    constexpr int reach = Radius * Channels;
    unsigned pairs[8 + Halo];
#pragma unroll
    for (int i = (Halo - reach) / 8; i <= (Halo + 15 + reach) / 8; ++i) {
        const uint4 eight = sums[i];
        pairs[4 * i] = eight.x;
        pairs[4 * i + 1] = eight.y;
        pairs[4 * i + 2] = eight.z;
        pairs[4 * i + 3] = eight.w;
    }
    // Colour slides two channels at once.
    constexpr int together = Channels == 4 ? 2 : 1;
    const auto column = [&](int byte) {
        return together == 2 ? pairs[(Halo + byte) / 2]
                             : pairs[(Halo + byte) / 2] >> (Halo + byte) % 2 * 16 & 0xffff;
    };
    unsigned totals[16], means[16];
#pragma unroll
    for (int byte = 0; byte < 16; byte += together) {
        if (byte < Channels) {
            totals[byte] = area / 2 * (together == 2 ? 0x10001 : 1);
#pragma unroll
            for (int i = -Radius; i <= Radius; ++i) totals[byte] += column(byte + i * Channels);
        } else {
            totals[byte] = totals[byte - Channels] - column(byte - reach - Channels) + column(byte + reach);
        }
#pragma unroll
        for (int i = 0; i < together; ++i)
            means[byte + i] = (totals[byte] >> 16 * i & 0xffff) * ceil_div(1U << 24, area);
    }
    core::Chunk<unsigned> words;
#pragma unroll
    for (int i = 0; i < 4; ++i)
        words.at[i] = __byte_perm(__byte_perm(means[4 * i], means[4 * i + 1], 0x73),
                                  __byte_perm(means[4 * i + 2], means[4 * i + 3], 0x73), 0x5410);
    core::Chunk<uint8_t> bytes;
    memcpy(&bytes, &words, sizeof(bytes));
    return bytes;
}

template <int Channels, int Radius>
__global__ void __launch_bounds__(box_threads) box_kernel(ConstPixels src, Pixels dst, Border border) {
    constexpr int halo = round_up(Radius * Channels, 16), chunks = (box_bytes + 2 * halo) / 16,
                  words = 4 * chunks;
    constexpr int band_rows = box_rows / box_bands;
    __shared__ uint4 tile[(box_rows + 2 * Radius) * chunks], sums[box_rows * 2 * chunks];
    core::await_earlier_work();
    const int left = blockIdx.x * box_bytes, top = blockIdx.y * box_rows;
    load_tile<Channels, box_threads>(tile, box_rows + 2 * Radius, chunks, src, left - halo, top - Radius,
                                     Radius, border);

    if (threadIdx.x < words * box_bands) {
        const int first = threadIdx.x / words * band_rows * words + threadIdx.x % words;
        uint2 rows[band_rows + 2 * Radius], sum{};
#pragma unroll
        for (int y = 0; y < band_rows + 2 * Radius; ++y) {
            const unsigned word = reinterpret_cast<const unsigned*>(tile)[first + y * words];
            rows[y] = {__byte_perm(word, 0, 0x4140), __byte_perm(word, 0, 0x4342)};
            const uint2 leaving = y > 2 * Radius ? rows[y - 2 * Radius - 1] : uint2{};
            sum = {sum.x + rows[y].x - leaving.x, sum.y + rows[y].y - leaving.y};
            if (y >= 2 * Radius) reinterpret_cast<uint2*>(sums)[first + (y - 2 * Radius) * words] = sum;
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < box_rows * box_bytes / 16; i += box_threads) {
        const int row = i / (box_bytes / 16), chunk = i % (box_bytes / 16);
        if (top + row < dst.size.height && left + 16 * chunk < dst.row_length())
            core::store_chunk(dst, left + 16 * chunk, top + row,
                              means_along<Channels, Radius, halo>(sums + 2 * (row * chunks + chunk)));
    }
}

template <int Channels, int... Below>
auto box_kernel_for(int radius, std::integer_sequence<int, Below...> /*radii*/) {
    return std::array{box_kernel<Channels, Below + 1>...}.at(radius - 1);
}

}  // namespace

void CudaBackend::box_mean(ConstPixels src, Pixels dst, int radius, Border border) {
    if (radius < 1 || radius > (src.channels == 1 ? WideBox<1>::max_radius : WideBox<4>::max_radius)) {
        if (src.channels == 4) fill(*this, dst, 0);  // Nothing else writes the fourth byte.
        const auto sums = image<uint32_t>(src.size);
        for (int channel = 0; channel < std::min(src.channels, 3); ++channel) {
            integral(src, channel, sums);
            launch_per_pixel(stream(), dst.size, WindowMean{sums, dst, channel, radius, border});
        }
        return;
    }
    with_channels(src, [&](auto channels) {
        if (radius > max_direct_box_radius) {
            using Box = WideBox<channels>;
            const Box box{src, dst, radius, border};
            const dim3 grid(ceil_div(dst.size.width, box.pixels_in_block()),
                            ceil_div(dst.size.height, Box::rows));
            return core::launch(wide_box_kernel<channels>, grid, Box::threads, 0, stream(), box);
        }
        const dim3 grid(ceil_div(dst.row_length(), box_bytes), ceil_div(dst.size.height, box_rows));
        core::launch(
            box_kernel_for<channels>(radius, std::make_integer_sequence<int, max_direct_box_radius>{}), grid,
            box_threads, 0, stream(), src, dst, border);
    });
    check_launch();
}

}  // namespace framelane::gpu
