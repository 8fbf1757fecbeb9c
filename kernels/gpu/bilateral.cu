#include "kernels/core/launch.cuh"
#include "kernels/gpu/stencil.cuh"

namespace framelane::gpu {
namespace {

constexpr int tile_columns = 64, tile_bands = 4, own_rows = 8, tile_rows = tile_bands * own_rows;

/// One width serves every radius, so that the distance between rows is a constant.
constexpr int tile_halo = round_up(max_bilateral_radius, 16), tile_stride = tile_columns + 2 * tile_halo;

/// A thread makes eight pixels of a column, so that each tap is fetched once for all of them.
template <int Channels>
__global__ void __launch_bounds__(tile_columns* tile_bands)
    bilateral_kernel(ConstPixels src, Pixels dst, int radius, const int2* taps, int tap_count,
                     const int32_t* likeness_table) {
    using Pixel = std::conditional_t<Channels == 1, uint8_t, unsigned>;
    constexpr int colors = Channels == 1 ? 1 : 3;
    extern __shared__ uint4 tile[];
    __shared__ int32_t likeness[colors * 255 + 1];
    core::await_earlier_work();
    for (int i = core::thread_rank(); i <= colors * 255; i += tile_columns * tile_bands)
        likeness[i] = likeness_table[i];

    const int left = blockIdx.x * tile_columns, top = blockIdx.y * tile_rows;
    load_tile<Channels, tile_columns * tile_bands>(tile, tile_rows + 2 * radius, tile_stride * Channels / 16,
                                                   src, (left - tile_halo) * Channels, top - radius, radius,
                                                   Border::reflect);
    const int x = left + threadIdx.x, y = top + threadIdx.y * own_rows;
    if (x >= dst.size.width) return;

    const Pixel* own =
        reinterpret_cast<const Pixel*>(tile) + (y - top + radius) * tile_stride + tile_halo + threadIdx.x;
    unsigned centre[own_rows], total[own_rows] = {}, sums[own_rows][colors] = {};
#pragma unroll
    for (int row = 0; row < own_rows; ++row) centre[row] = own[row * tile_stride] & 0xffffff;
#pragma unroll 2
    for (int i = 0; i < tap_count; ++i) {
        const auto [offset, nearness] = taps[i];
#pragma unroll
        for (int row = 0; row < own_rows; ++row) {
            const unsigned pixel = own[offset + row * tile_stride] & 0xffffff;
            const unsigned weight =
                round_shift(nearness * likeness[__vsadu4(pixel, centre[row])], BilateralFilter::weight_bits);
            total[row] += weight;
            if (colors == 1) {
                sums[row][0] += weight * pixel;
            } else {
                // A weight has 16 bits, so a dot product picks a channel and multiplies in one step.
                sums[row][0] = __dp2a_lo(weight, pixel, sums[row][0]);
                sums[row][colors / 2] = __dp2a_lo(weight << 16, pixel, sums[row][colors / 2]);
                sums[row][colors - 1] = __dp2a_hi(weight, pixel, sums[row][colors - 1]);
            }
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
    // One upload holds each tap's offset and weight, and then the table.
    std::vector<int32_t> words;
    for (const BilateralFilter::Tap& tap : filter.taps)
        words.insert(words.end(), {tap.dy * tile_stride + tap.dx, tap.weight});
    words.insert(words.end(), filter.likeness.begin(), filter.likeness.end());
    const auto uploaded = upload<int32_t>(words);
    const auto tap_count = static_cast<int>(filter.taps.size());
    const dim3 grid(ceil_div(src.size.width, tile_columns), ceil_div(src.size.height, tile_rows));
    with_channels(src, [&](auto channels) {
        core::launch(bilateral_kernel<channels>, grid, dim3(tile_columns, tile_bands),
                     (tile_rows + 2 * filter.radius) * tile_stride * channels, stream(), src, dst,
                     filter.radius, reinterpret_cast<const int2*>(uploaded.data()), tap_count,
                     uploaded.data() + 2 * tap_count);
    });
    check_launch();
}

}  // namespace framelane::gpu
