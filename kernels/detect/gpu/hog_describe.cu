// A cell plays 16 roles: it lies in four blocks, and its pixels vote in all four cells of each. Its
// histograms in all roles are one matrix product per bin: (16 roles x 64 pixels) times (64 pixels x 8 cells).
// A warp walks down a strip 8 cells wide, and each lane holds two neighbouring pixels of a row.
#include <algorithm>

#include "kernels/core/tensor_core.cuh"
#include "kernels/core/warp.cuh"
#include "kernels/detect/gpu/hog_describe.hpp"
#include "kernels/gpu/packed.cuh"

namespace framelane::gpu {
namespace {

using hog::bins;
using hog::cell_size;
using Strip = HogDescriber::Strip;

constexpr int strip_columns = 7, strip_pixels = 64, warps_per_block = 4, blocks_per_multiprocessor = 4;
constexpr int row_pairs = cell_size / 2;
/// Positions start this far before a level's first pixel, which aligns each cell's run of lower neighbours.
constexpr int lead = 3;

/// The angle is in bins from the horizontal, from -4.5 to 4.5.
struct Gradient2 {
    half2 length, angle;
};

__device__ float fast_rsqrt(float value) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    return inverse;
}

/// A gradient's length, and the `t` of hog.hpp.
__device__ float2 length_and_tilt(float dx, float dy) {
    const float square = fmaf(dx, dx, fmaf(dy, dy, 1e-20F)), inverse = fast_rsqrt(square);
    return {square * inverse, (fabsf(dy) - fabsf(dx)) * inverse};
}

/// `edge` matters to the first and last lane: it is the pixel just outside the strip.
__device__ Gradient2 gradient(float2 above, float2 here, float2 below, float edge, int lane) {
    const float left = core::from_lane(here.y, lane - 1), right = core::from_lane(here.x, lane + 1);
    const float2 dx{here.y - (lane == 0 ? edge : left), (lane == 31 ? edge : right) - here.x},
        dy{below.x - above.x, below.y - above.y};
    const float2 first = length_and_tilt(dx.x, dy.x), second = length_and_tilt(dx.y, dy.y);

    // From here on, half precision serves both pixels at once.
    const auto twice = [](float value) { return __float2half2_rn(value); };
    const half2 t = __floats2half2_rn(first.y, second.y), t2 = __hmul2(t, t);
    const half2 series = __hfma2(
        t2, __hfma2(t2, __hfma2(t2, twice(hog::angle_c7), twice(hog::angle_c5)), twice(hog::angle_c3)),
        twice(hog::angle_c1));
    const unsigned signs = __byte_perm(__float_as_uint(dx.x * dy.x), __float_as_uint(dx.y * dy.y), 0x7632);
    return {__floats2half2_rn(first.x, second.x),
            core::pair_of(core::bits_of(__hfma2(t, series, twice(2.25F))) ^ (signs & 0x80008000))};
}

__device__ unsigned positive_part(const half2& factor, const half2& other_factor, const half2& summand) {
#if __CUDA_ARCH__ >= 800
    return core::bits_of(__hfma2_relu(factor, other_factor, summand));
#else
    const half2 sum = __hfma2(factor, other_factor, summand);
    return core::bits_of(__hmul2(sum, __hgt2(sum, __float2half2_rn(0))));
#endif
}

/// A gradient's length, times its nearness to the centre of a bin. Only the vertical bin spans both signs.
__device__ unsigned vote(const Gradient2& gradient, int bin) {
    const half2 centre = __float2half2_rn(bin <= bins / 2 ? bin + 0.5F : bin + 0.5F - bins);
    const half2 distance =
        __habs2(__hsub2(bin == bins / 2 ? __habs2(gradient.angle) : gradient.angle, centre));
    return positive_part(__hneg2(distance), gradient.length, gradient.length);
}

/// Joins the left and right halves of each block, which leaves one cell of one block in each lane, and
/// stores them normalised.
template <bool Gamma>
__device__ void store_blocks(const float (&sums)[bins][4], HalfBlock* row, int columns, int lane) {
    float cell[HalfBlock::cell_halves] = {};
#pragma unroll
    for (int bin = 0; bin < bins; ++bin)
        cell[bin] = sums[bin][2] + core::from_lane(sums[bin][3], lane < 16 ? lane + 16 : lane - 17);
    const auto inverse_norm = [&](float epsilon) {
        float sum = 0;
#pragma unroll
        for (int bin = 0; bin < bins; ++bin) sum += cell[bin] * cell[bin];
        return __fdividef(1, fast_sqrt(core::warp_all_reduce<4, 4>(sum, core::Sum{})) + epsilon);
    };
    constexpr float white = Gamma ? 15.968719F : 255;  // The texture gives pixels from 0 to 1.
    float scale = inverse_norm(hog::first_epsilon / white);
#pragma unroll
    for (int bin = 0; bin < bins; ++bin) cell[bin] = fminf(cell[bin] * scale, hog::clip);
    scale = inverse_norm(hog::second_epsilon);

    const int column = lane % 4 * 2 - lane / 16;
    if (column < 0 || column >= columns) return;
    auto* out = reinterpret_cast<half2*>(row[column].values + lane / 4 % 4 * HalfBlock::cell_halves);
#pragma unroll
    for (int i = 0; i < HalfBlock::cell_halves / 2; ++i)
        out[i] = __floats2half2_rn(cell[2 * i] * scale, cell[2 * i + 1] * scale);
}

template <bool Gamma>
__global__ void __launch_bounds__(warps_per_block* core::warp_size, blocks_per_multiprocessor)
    describe_strips(cudaTextureObject_t picture, const Strip* __restrict__ strips, int strip_count,
                    const float* __restrict__ positions, const uint4* __restrict__ roles, HalfBlock* blocks) {
    const int index = blockIdx.x * warps_per_block + threadIdx.x / core::warp_size,
              lane = threadIdx.x % core::warp_size;
    if (index >= strip_count) return;
    const Strip strip = strips[index];
    const float* xs = positions + strip.first_x;
    const float* ys = positions + strip.first_y;
    const float x0 = xs[2 * lane], x1 = xs[2 * lane + 1], edge_x = xs[lane < 16 ? -1 : strip_pixels];
    const auto sample = [&](float x, float y) {
        const auto pixel = tex2D<float>(picture, x, y);
        return Gamma ? fast_sqrt(pixel) : pixel;
    };
    const auto sample_row = [&](float y) { return make_float2(sample(x0, y), sample(x1, y)); };

    float sums[bins][4] = {};
    float2 above = sample_row(ys[-1]), here = sample_row(ys[0]);
    for (int cell = 0; cell <= strip.rows; ++cell, ys += cell_size) {
        // What the last row of cells gave as the upper half of its blocks is continued as their lower half.
#pragma unroll
        for (auto& sum : sums) {
            sum[2] = sum[0];
            sum[3] = sum[1];
            sum[0] = sum[1] = 0;
        }
        // One fetch serves the pixels left and right of the strip in all eight rows.
        const float edges = sample(edge_x, ys[lane % cell_size]);
        const auto upper = core::load_chunk<4>(ys + 1), lower = core::load_chunk<4>(ys + 5);
#pragma unroll
        for (int pair = 0; pair < row_pairs; ++pair) {
            Gradient2 rows[2];
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                const int row = 2 * pair + i;
                const float2 below = sample_row((row < 4 ? upper : lower).at[row % 4]);
                rows[i] = gradient(above, here, below, core::from_lane(edges, (lane & 16) + row), lane);
                above = here;
                here = below;
            }
            const uint4 role = roles[pair * core::warp_size + lane];
#pragma unroll
            for (int bin = 0; bin < bins; ++bin)
                core::multiply_add(sums[bin], role, vote(rows[0], bin), vote(rows[1], bin));
        }
        if (cell > 0)
            store_blocks<Gamma>(sums, blocks + strip.first_block + (cell - 1) * strip.blocks_per_row,
                                strip.columns, lane);
    }
}

/// The left operands of `multiply_add`, one per pair of pixel rows. The bits of a role, from the highest,
/// say: lower half of the block, right half, vote in the right cell, vote in the lower cell.
std::vector<uint16_t> role_weights() {
    std::vector<uint16_t> weights;
    for (int pair = 0; pair < row_pairs; ++pair)
        for (int lane = 0; lane < core::warp_size; ++lane)
            for (int i = 0; i < 8; ++i) {
                const int role = lane / 4 + i / 2 % 2 * 8, x = lane % 4 * 2 + i % 2, y = 2 * pair + i / 4;
                const float weight = hog::axis_weight(x + role / 4 % 2 * cell_size, role / 2 % 2) *
                                     hog::axis_weight(y + role / 8 * cell_size, role % 2);
                weights.push_back(__half_raw(__float2half(weight)).x);
            }
    return weights;
}

}  // namespace

HogDescriber::HogDescriber(CudaBackend& backend, const HogPyramid& pyramid, bool gamma)
    : backend_(backend), gamma_(gamma) {
    // Long strips repeat fewer rows of cells. One last wave of short ones lets all warps finish together.
    const int blocks_per_wave_row =
        backend.blocks_for(INT_MAX, 1, blocks_per_multiprocessor) * warps_per_block * strip_columns;
    const int long_rows = std::clamp(pyramid.blocks / (blocks_per_wave_row * 6 / 5), 3, 18),
              short_rows = std::max(long_rows / 3, 3);

    std::vector<Strip> strips;
    std::vector<float> positions;
    const auto add_positions = [&](int length, auto position) {
        const auto first = static_cast<int>(positions.size()) + lead;
        for (int i = -lead; i <= length; ++i) positions.push_back(position(i));
        return first;
    };
    for (const HogLevel& level : pyramid.levels) {
        const Size blocks = level.blocks;
        const int first_x = add_positions(blocks.width * cell_size + strip_pixels,
                                          [&](int x) { return pyramid.source_x(level, x); });
        const int first_y =
            add_positions((blocks.height + 1) * cell_size, [&](int y) { return pyramid.source_y(level, y); });
        for (int y = 0, strip_rows = 0; y < blocks.height; y += strip_rows) {
            const int blocks_left = pyramid.blocks - level.first_block - y * blocks.width;
            strip_rows = blocks_left > short_rows * blocks_per_wave_row ? long_rows : short_rows;
            for (int x = 0; x < blocks.width; x += strip_columns)
                strips.push_back({first_x + x * cell_size, first_y + y * cell_size,
                                  level.first_block + y * blocks.width + x, blocks.width,
                                  std::min(strip_columns, blocks.width - x),
                                  std::min(strip_rows, blocks.height - y)});
        }
    }
    std::ranges::stable_sort(strips, std::greater{}, &Strip::rows);
    strips_ = backend.upload<Strip>(strips);
    positions_ = backend.upload<float>(positions);
    roles_ = backend.upload<uint16_t>(role_weights());
}

HogDescriber::~HogDescriber() {
    destroy_textures();
}

void HogDescriber::destroy_textures() noexcept {
    if (textures_.empty()) return;
    cudaStreamSynchronize(stream_);
    for (const Texture& texture : textures_) cudaDestroyTextureObject(texture.handle);
    textures_.clear();
}

cudaTextureObject_t HogDescriber::texture_of(ConstPixels gray) {
    for (const Texture& texture : textures_)
        if (texture.pixels.data == gray.data && texture.pixels.pitch == gray.pitch) return texture.handle;
    if (textures_.size() >= 256) destroy_textures();

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {const_cast<uint8_t*>(gray.data), cudaCreateChannelDesc<uint8_t>(),
                            static_cast<size_t>(gray.size.width), static_cast<size_t>(gray.size.height),
                            static_cast<size_t>(gray.pitch)};
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    sampling.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t handle = 0;
    check(cudaCreateTextureObject(&handle, &resource, &sampling, nullptr));
    textures_.push_back({gray, handle});
    return handle;
}

void HogDescriber::describe(ConstPixels gray, HalfBlock* blocks) {
    stream_ = backend_.stream();
    Image<uint8_t> aligned;
    if (reinterpret_cast<uintptr_t>(gray.data) % 512 != 0 || gray.pitch % 32 != 0) {  // What textures need.
        aligned = backend_.image(gray.size);
        backend_.copy(gray, aligned);
        gray = aligned;
    }
    const auto count = static_cast<int>(strips_.size());
    const auto kernel = gamma_ ? describe_strips<true> : describe_strips<false>;
    // A plain launch: only that is documented to refresh the texture cache.
    kernel<<<ceil_div(count, warps_per_block), warps_per_block * core::warp_size, 0, stream_>>>(
        texture_of(gray), strips_.data(), count, positions_.data(),
        reinterpret_cast<const uint4*>(roles_.data()), blocks);
    check_launch();
}

}  // namespace framelane::gpu
