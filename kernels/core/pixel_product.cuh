// A warp multiplies the channels of a few pixels by a matrix of weights, without shared memory.
//
// The warp has eight columns of pixels and an even number of rows. With g = lane / 4 and t = lane % 4, a lane
// holds the t-th quarter of the channels in column g, both of the inputs and of the sums. So every access is
// as wide as can be, and the results of one product can be the inputs of the next.
#pragma once

#include "kernels/core/tensor_core.cuh"

namespace framelane::core {

/// A lane's quarter of `Channels` neighbouring channels of one pixel.
template <int Channels>
struct alignas(Channels / 2) Quarter {
    static constexpr int halves = Channels / 4, pairs = Channels / 8;
    half2 pair[pairs];

    /// Through a built-in vector type, because the compiler would split the access.
    using Bits = std::conditional_t<Channels == 32, uint4, uint2>;

    __device__ static Quarter of(Bits bits) {
        Quarter quarter;
        memcpy(static_cast<void*>(&quarter), &bits, sizeof(bits));
        return quarter;
    }

    __device__ Bits bits() const {
        Bits bits;
        memcpy(&bits, static_cast<const void*>(this), sizeof(bits));
        return bits;
    }

    __device__ static Quarter load(const half* address, bool exists = true) {
        return of(exists ? *reinterpret_cast<const Bits*>(address) : Bits{});
    }

    __device__ void store(half* address) const { *reinterpret_cast<Bits*>(address) = bits(); }
};

/// A lane's quarter of the sums of `Channels` outputs, in each row.
template <int Rows, int Channels>
struct QuarterSums {
    float tiles[Rows / 2][Channels / 8][4];

    __device__ float2 pair(int row, int index) const {
        const float(&tile)[4] = tiles[row / 2][index];
        return {tile[row % 2 * 2], tile[row % 2 * 2 + 1]};
    }

    /// `own` points at the lane's quarter.
    __device__ void start_from(const float* own) {
#pragma unroll
        for (int i = 0; i < Channels / 16; ++i) {
            const float4 four = __ldg(reinterpret_cast<const float4*>(own) + i);
#pragma unroll
            for (auto& rows : tiles) {
                rows[2 * i][0] = rows[2 * i][2] = four.x, rows[2 * i][1] = rows[2 * i][3] = four.y;
                rows[2 * i + 1][0] = rows[2 * i + 1][2] = four.z;
                rows[2 * i + 1][1] = rows[2 * i + 1][3] = four.w;
            }
        }
    }
};

/// All 32 lanes call: `sums` += `pixels` times a block of weights. The block has a row of `Inputs` for each
/// output. Its row 8j + 2t + e belongs to the output 2j + e of the t-th quarter.
template <int Rows, int Outputs, int Inputs>
__device__ void multiply_pixels(QuarterSums<Rows, Outputs>& sums, const Quarter<Inputs> (&pixels)[Rows],
                                const half* block, int lane) {
    using Weights = Quarter<Inputs>;
#pragma unroll
    for (int tile = 0; tile < Outputs / 8; ++tile) {
        const Weights weights = Weights::load(block + tile * 8 * Inputs + lane * Weights::halves);
#pragma unroll
        for (int i = 0; i < Weights::pairs; i += 2)
#pragma unroll
            for (int row = 0; row < Rows; row += 2)
                multiply_add(sums.tiles[row / 2][tile],
                             {bits_of(pixels[row].pair[i]), bits_of(pixels[row + 1].pair[i]),
                              bits_of(pixels[row].pair[i + 1]), bits_of(pixels[row + 1].pair[i + 1])},
                             bits_of(weights.pair[i]), bits_of(weights.pair[i + 1]));
    }
}

}  // namespace framelane::core
