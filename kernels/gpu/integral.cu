// Integral images that are written once and never read back. The picture is cut into bands of a few rows:
// two small launches find what lies above each band, and a third scans all the band's rows together.
#include "kernels/core/block.cuh"
#include "kernels/core/chunk.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/per_pixel.cuh"

namespace framelane::gpu {
namespace {

constexpr int band_rows = 8, scan_threads = 256;

/// Four neighbouring columns. Even the squares of a whole column fit 32 bits.
using Quad = core::Chunk<uint32_t, 4>;

struct Summands {
    ConstPixels src;
    int channel;
    Summand summand;

    /// One byte of the word for each of four pixels; zero outside the picture.
    __device__ unsigned load(int x, int y) const {
        if (y >= src.size.height) return 0;
        if (src.channels == 1 && src.aligned_to(4) && x + 4 <= src.size.width)
            return *reinterpret_cast<const unsigned*>(&src(x, y));
        unsigned word = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i)
            if (x + i < src.size.width) word |= src(x + i, y, channel) << 8 * i;
        return word;
    }

    __device__ uint32_t value(unsigned word, int i) const {
        const uint32_t level = word >> 8 * i & 255;
        return summand == Summand::squares ? level * level : level;
    }
    __device__ uint32_t total(unsigned word) const {
        return __dp4a(word, summand == Summand::squares ? word : 0x01010101U, 0U);
    }
};

struct SumBandColumns {
    Summands summands;
    ImageView<Quad> dst;

    __device__ void operator()(int quad, int band) const {
        unsigned words[band_rows];
#pragma unroll
        for (int row = 0; row < band_rows; ++row)
            words[row] = summands.load(4 * quad, band * band_rows + row);
        Quad sums{};
#pragma unroll
        for (const unsigned word : words)
#pragma unroll
            for (int i = 0; i < 4; ++i) sums.at[i] += summands.value(word, i);
        dst(quad, band) = sums;
    }
};

/// Replaces each band's column sums by those of all bands above it. A block takes 32 columns, and each of its
/// warps a share of the bands.
__global__ void __launch_bounds__(1024) accumulate_bands(ImageView<uint32_t> sums) {
    __shared__ uint32_t shares[32][33];
    core::await_earlier_work();
    const int x = blockIdx.x * 32 + threadIdx.x, share = ceil_div(sums.size.height, 32);
    const int first = threadIdx.y * share,
              end = x < sums.size.width ? min(first + share, sums.size.height) : 0;
    uint32_t total = 0;
#pragma unroll 4
    for (int band = first; band < end; ++band) total += sums(x, band);
    shares[threadIdx.x][threadIdx.y] = total;
    __syncthreads();
    shares[threadIdx.y][threadIdx.x] =
        core::warp_exclusive_scan(shares[threadIdx.y][threadIdx.x], core::Sum{}, 0U);
    __syncthreads();
    uint32_t above = shares[threadIdx.x][threadIdx.y];
    for (int band = first; band < end; ++band) {
        const uint32_t own = sums(x, band);
        sums(x, band) = above;
        above += own;
    }
}

template <class Sum>
__global__ void __launch_bounds__(scan_threads)
    scan_bands(Summands summands, ImageView<const Quad> above, ImageView<Sum> dst) {
    using Rows = core::Values<Sum, band_rows>;
    constexpr core::Each<core::Sum> add;
    constexpr int per_store = core::Chunk<Sum>::count;
    __shared__ core::BlockScratch<Rows> scratch;
    core::await_earlier_work();
    const int top = blockIdx.x * band_rows;

    Rows carried{};
    for (int start = 0; start < above.size.width; start += scan_threads) {
        const int quad = start + threadIdx.x, x = 4 * quad;
        Quad columns = quad < above.size.width ? above(quad, blockIdx.x) : Quad{};
        unsigned words[band_rows];
#pragma unroll
        for (int row = 0; row < band_rows; ++row) words[row] = summands.load(x, top + row);

        Rows totals;
        Sum running = Sum{columns.at[0]} + columns.at[1] + columns.at[2] + columns.at[3];
#pragma unroll
        for (int row = 0; row < band_rows; ++row) totals.at[row] = running += summands.total(words[row]);
        const auto scanned = core::block_scan(totals, add, Rows{}, scratch);

#pragma unroll
        for (int row = 0; row < band_rows; ++row) {
            Sum sum = carried.at[row] + scanned.exclusive.at[row];
            core::Chunk<Sum> out;
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                out.at[i % per_store] = sum += columns.at[i] += summands.value(words[row], i);
                if ((i + 1) % per_store == 0 && top + row < dst.size.height)
                    core::store_chunk(dst, x + i + 1 - per_store, top + row, out);
            }
        }
        carried = add(carried, scanned.total);
        __syncthreads();
    }
}

template <class Sum>
void integrate(CudaBackend& backend, Summands summands, ImageView<Sum> dst) {
    const auto above =
        backend.image<Quad>({ceil_div(dst.size.width, 4), ceil_div(dst.size.height, band_rows)});
    launch_per_pixel(backend.stream(), above.size, SumBandColumns{summands, above});
    const ImageView<uint32_t> columns = above.template as<uint32_t>();
    core::launch(accumulate_bands, ceil_div(columns.size.width, 32), dim3(32, 32), 0, backend.stream(),
                 columns);
    core::launch(scan_bands<Sum>, above.size.height, scan_threads, 0, backend.stream(), summands, above, dst);
    check_launch();
}

}  // namespace

void CudaBackend::integral(ConstPixels src, int channel, ImageView<uint32_t> dst) {
    integrate(*this, {src, channel, Summand::values}, dst);
}

void CudaBackend::integral(ConstPixels src, int channel, ImageView<uint64_t> dst, Summand summand) {
    integrate(*this, {src, channel, summand}, dst);
}

}  // namespace framelane::gpu
