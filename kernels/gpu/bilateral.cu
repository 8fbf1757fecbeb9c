#include <algorithm>
#include <cmath>

#include "kernels/core/launch.cuh"
#include "kernels/gpu/stencil.cuh"

namespace framelane::gpu {
namespace {

constexpr int tile_columns = 64, tile_bands = 2, own_rows = 16, tile_rows = tile_bands * own_rows;

/// One width serves every radius, so that the distance between rows is a constant.
constexpr int tile_halo = round_up(max_bilateral_radius, 16), tile_stride = tile_columns + 2 * tile_halo;

/// The right half of a filter's taps, by columns.
struct Disc {
    struct Column {
        int reach;
        float nearness[2 * max_bilateral_radius + 1];  ///< The centre's row is in the middle.
    };

    int radius;
    Column columns[max_bilateral_radius + 1];
};

/// A nearness is a hair too large, so that halves round up in `weight_of`, as they do on the CPU.
Disc disc_of(const BilateralFilter& filter) {
    Disc disc{filter.radius, {}};
    for (const BilateralFilter::Tap& tap : filter.taps) {
        Disc::Column& column = disc.columns[std::abs(tap.dx)];
        column.reach = std::max<int>(column.reach, tap.dy);
        column.nearness[max_bilateral_radius + tap.dy] =
            std::nextafter(std::ldexp(static_cast<float>(tap.weight), -BilateralFilter::weight_bits), 2.0F);
    }
    return disc;
}

/// The bits of a small integer are those of a subnormal number, so one instruction multiplies and rounds.
__device__ unsigned weight_of(float nearness, int likeness) {
    return __float_as_uint(__fmul_rn(nearness, __int_as_float(likeness)));
}

/// The weighted mean of one pixel's neighbours.
template <int Channels>
struct Mean;

/// Levels are held fourfold, so that a difference is the offset of its likeness in bytes.
template <>
struct Mean<1> {
    using Pixel = uint8_t;
    static constexpr int differences = 256;
    unsigned centre, total = 0, sum = 0;

    __device__ static unsigned prepared(Pixel pixel) { return 4 * pixel; }

    __device__ void add(unsigned pixel, float nearness, const int32_t* likeness) {
        const char* entry = reinterpret_cast<const char*>(likeness) + __usad(pixel, centre, 0);
        const unsigned weight = weight_of(nearness, *reinterpret_cast<const int32_t*>(entry));
        total += weight;
        sum += weight * pixel;
    }

    __device__ Pixel result() const { return (sum / 4 + total / 2) / total; }
};

template <>
struct Mean<4> {
    using Pixel = unsigned;
    static constexpr int differences = BilateralFilter::differences;
    unsigned centre, total = 0, sums[3] = {};

    __device__ static unsigned prepared(Pixel pixel) { return pixel & 0xffffff; }

    __device__ void add(unsigned pixel, float nearness, const int32_t* likeness) {
        const unsigned weight = weight_of(nearness, likeness[__vsadu4(pixel, centre)]);
        total += weight;
        // A weight has 16 bits, so a dot product picks a channel and multiplies in one step.
        sums[0] = __dp2a_lo(weight, pixel, sums[0]);
        sums[1] = __dp2a_lo(weight, pixel >> 8, sums[1]);
        sums[2] = __dp2a_hi(weight, pixel, sums[2]);
    }

    __device__ Pixel result() const {
        Pixel pixel = 0xff000000;
#pragma unroll
        for (int c = 0; c < 3; ++c) pixel |= (sums[c] + total / 2) / total << 8 * c;
        return pixel;
    }
};

/// A thread makes several pixels of a column. Going down a column of taps, it needs only one new pixel for
/// all of them, and keeps the others in a ring of registers.
template <int Channels>
__global__ void __launch_bounds__(tile_columns* tile_bands)
    bilateral_kernel(ConstPixels src, Pixels dst, const __grid_constant__ Disc disc,
                     const int32_t* likeness_table) {
    using Pixel = typename Mean<Channels>::Pixel;
    extern __shared__ uint4 tile[];
    __shared__ int32_t likeness[Mean<Channels>::differences];
    core::await_earlier_work();
    for (int i = core::thread_rank(); i < Mean<Channels>::differences; i += tile_columns * tile_bands)
        likeness[i] = likeness_table[i];

    const int left = blockIdx.x * tile_columns, top = blockIdx.y * tile_rows, radius = disc.radius;
    load_tile<Channels, tile_columns * tile_bands>(tile, tile_rows + 2 * radius, tile_stride * Channels / 16,
                                                   src, (left - tile_halo) * Channels, top - radius, radius,
                                                   Border::reflect);
    const int x = left + threadIdx.x, y = top + threadIdx.y * own_rows;
    const Pixel* own =
        reinterpret_cast<const Pixel*>(tile) + (y - top + radius) * tile_stride + tile_halo + threadIdx.x;
    const auto near = [&](int dx, int dy) { return Mean<Channels>::prepared(own[dy * tile_stride + dx]); };

    unsigned ring[own_rows];
    Mean<Channels> means[own_rows];
#pragma unroll
    for (int row = 0; row < own_rows; ++row) means[row].centre = near(0, row);
#pragma unroll 1
    for (int dx = -radius; dx <= radius; ++dx) {
        const Disc::Column& column = disc.columns[abs(dx)];
#pragma unroll
        for (int row = 0; row + 1 < own_rows; ++row) ring[row] = near(dx, row - column.reach);
#pragma unroll 1
        for (int dy = -column.reach; dy <= column.reach; dy += own_rows) {
#pragma unroll
            for (int turn = 0; turn < own_rows; ++turn) {
                if (dy + turn > column.reach) break;
                ring[(turn + own_rows - 1) % own_rows] = near(dx, dy + turn + own_rows - 1);
                const float nearness = column.nearness[max_bilateral_radius + dy + turn];
#pragma unroll
                for (int row = 0; row < own_rows; ++row)
                    means[row].add(ring[(turn + row) % own_rows], nearness, likeness);
            }
        }
    }
#pragma unroll
    for (int row = 0; row < own_rows; ++row)
        if (x < dst.size.width && y + row < dst.size.height)
            dst.as<Pixel>()(x, y + row) = means[row].result();
}

}  // namespace

void CudaBackend::bilateral(ConstPixels src, Pixels dst, const BilateralFilter& filter) {
    const auto likeness = upload<int32_t>(filter.likeness);
    const dim3 grid(ceil_div(src.size.width, tile_columns), ceil_div(src.size.height, tile_rows));
    with_channels(src, [&](auto channels) {
        core::launch(bilateral_kernel<channels>, grid, dim3(tile_columns, tile_bands),
                     (tile_rows + 2 * filter.radius) * tile_stride * channels, stream(), src, dst,
                     disc_of(filter), likeness.data());
    });
    check_launch();
}

}  // namespace framelane::gpu
