#include "kernels/core/launch.cuh"
#include "kernels/gpu/stencil.cuh"

namespace framelane::gpu {
namespace {

constexpr int tile_columns = 64, tile_bands = 4, own_rows = 4, tile_rows = tile_bands * own_rows;

template <int Channels>
__host__ __device__ constexpr int tile_chunks(int radius) {
    return (tile_columns * Channels + 2 * round_up(radius * Channels, 16)) / 16;
}

/// A thread makes four pixels of a column, so that each tap is fetched once for all four.
template <int Channels>
__global__ void __launch_bounds__(tile_columns* tile_bands)
    bilateral_kernel(ConstPixels src, Pixels dst, int radius, const BilateralFilter::Tap* taps, int tap_count,
                     const int32_t* likeness_table) {
    using Pixel = std::conditional_t<Channels == 1, uint8_t, unsigned>;
    constexpr int colors = Channels == 1 ? 1 : 3;
    extern __shared__ uint4 tile[];
    __shared__ int32_t likeness[colors * 255 + 1];
    core::await_earlier_work();
    for (int i = core::thread_rank(); i <= colors * 255; i += tile_columns * tile_bands)
        likeness[i] = likeness_table[i];

    const int chunks = tile_chunks<Channels>(radius), stride = chunks * 16 / Channels,
              halo = (stride - tile_columns) / 2;
    const int left = blockIdx.x * tile_columns, top = blockIdx.y * tile_rows;
    load_tile<Channels, tile_columns * tile_bands>(tile, tile_rows + 2 * radius, chunks, src,
                                                   (left - halo) * Channels, top - radius, radius,
                                                   Border::reflect);
    const int x = left + threadIdx.x, y = top + threadIdx.y * own_rows;
    if (x >= dst.size.width) return;

    const Pixel* own =
        reinterpret_cast<const Pixel*>(tile) + (y - top + radius) * stride + halo + threadIdx.x;
    unsigned centre[own_rows], total[own_rows] = {}, sums[own_rows][colors] = {};
#pragma unroll
    for (int row = 0; row < own_rows; ++row) centre[row] = own[row * stride] & 0xffffff;
    for (int i = 0; i < tap_count; ++i) {
        const BilateralFilter::Tap tap = taps[i];
#pragma unroll
        for (int row = 0; row < own_rows; ++row) {
            const unsigned pixel = own[(row + tap.dy) * stride + tap.dx] & 0xffffff;
            const unsigned weight = round_shift(tap.weight * likeness[__vsadu4(pixel, centre[row])],
                                                BilateralFilter::weight_bits);
            total[row] += weight;
#pragma unroll
            for (int c = 0; c < colors; ++c)
                sums[row][c] += weight * (colors == 1 ? pixel : byte_of(pixel, c));
        }
    }
#pragma unroll
    for (int row = 0; row < own_rows; ++row) {
        unsigned pixel = 0xff000000;
#pragma unroll
        for (int c = 0; c < colors; ++c) pixel |= (sums[row][c] + total[row] / 2) / total[row] << 8 * c;
        if (y + row < dst.size.height) dst.as<Pixel>()(x, y + row) = static_cast<Pixel>(pixel);
    }
}

}  // namespace

void CudaBackend::bilateral(ConstPixels src, Pixels dst, const BilateralFilter& filter) {
    const auto taps = upload<BilateralFilter::Tap>(filter.taps);
    const auto likeness = upload<int32_t>(filter.likeness);
    const dim3 grid(ceil_div(src.size.width, tile_columns), ceil_div(src.size.height, tile_rows));
    with_channels(src, [&](auto channels) {
        const int tile_bytes = (tile_rows + 2 * filter.radius) * tile_chunks<channels>(filter.radius) * 16;
        core::launch(bilateral_kernel<channels>, grid, dim3(tile_columns, tile_bands), tile_bytes, stream(),
                     src, dst, filter.radius, taps.data(), static_cast<int>(taps.size()), likeness.data());
    });
    check_launch();
}

}  // namespace framelane::gpu
