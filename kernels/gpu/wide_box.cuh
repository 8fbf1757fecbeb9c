// The mean of middling squares. Sums slide down the columns in registers, and each row of them is scanned.
#pragma once

#include "kernels/border.hpp"
#include "kernels/core/block.cuh"
#include "kernels/core/chunk.cuh"
#include "kernels/core/launch.cuh"

namespace framelane::gpu {

/// A thread has four bytes of each row.
template <int Channels>
struct WideBox {
    static constexpr int threads = 256, rows = Channels == 1 ? 16 : 32;
    /// A column's sum has 16 bits, and the three sums of a square in colour share 64.
    static constexpr int max_radius = Channels == 1 ? 127 : 44, field_bits = 21;
    static constexpr int own_pixels = 4 / Channels;
    using Total = std::conditional_t<Channels == 1, unsigned, uint64_t>;

    ConstPixels src;
    Pixels dst;
    int radius;
    Border border;

    /// The threads on either side that only feed the others.
    HOST_DEVICE int halo() const { return ceil_div(radius + 1, int{own_pixels}); }
    HOST_DEVICE int pixels_in_block() const { return (threads - 2 * halo()) * own_pixels; }
};

template <int Channels>
__global__ void __launch_bounds__(WideBox<Channels>::threads)
    wide_box_kernel(const __grid_constant__ WideBox<Channels> box) {
    using Box = WideBox<Channels>;
    using Total = typename Box::Total;
    constexpr int own = Box::own_pixels;
    __shared__ Total prefixes[own][Box::threads];
    __shared__ core::BlockScratch<Total> scratch;
    core::await_earlier_work();
    const Size size = box.src.size;
    const int thread = threadIdx.x, radius = box.radius, top = blockIdx.y * Box::rows;
    const int x = blockIdx.x * box.pixels_in_block() + (thread - box.halo()) * own;
    const bool writes = thread >= box.halo() && thread < Box::threads - box.halo() && x < size.width;

    int columns[own];
#pragma unroll
    for (int i = 0; i < own; ++i) columns[i] = border_index(x + i, size.width, box.border);
    const bool is_whole = Channels == 4 || (box.src.aligned_to(4) && x >= 0 && x + own <= size.width);
    const auto word_in = [&](int y) {
        const uint8_t* row = box.src.row(border_index(y, size.height, box.border));
        if (is_whole) return *reinterpret_cast<const unsigned*>(row + columns[0] * Channels);
        unsigned word = 0;
#pragma unroll
        for (int i = 0; i < own; ++i) word |= unsigned{row[columns[i]]} << 8 * i;
        return word;
    };
    unsigned even = 0, odd = 0;
    const auto slide = [&](unsigned entering, unsigned leaving) {
        even += __byte_perm(entering, 0, 0x4240) - __byte_perm(leaving, 0, 0x4240);
        odd += __byte_perm(entering, 0, 0x4341) - __byte_perm(leaving, 0, 0x4341);
    };
#pragma unroll 8
    for (int y = top - radius; y <= top + radius; ++y) slide(word_in(y), 0);

    // With 40 bits, the product gives the exact quotient for every area up to 255 x 255.
    const unsigned area = (2 * radius + 1) * (2 * radius + 1);
    const auto inverse = static_cast<unsigned>(((1ULL << 40) + area - 1) / area);
    const auto mean = [&](unsigned sum) {
        return static_cast<uint8_t>(__umulhi(sum + area / 2, inverse) >> 8);
    };
    const auto prefix = [&](unsigned pixel) { return prefixes[pixel % own][pixel / own]; };

    for (int y = top; y < min(top + Box::rows, size.height); ++y) {
        const unsigned entering = word_in(y + radius + 1), leaving = word_in(y - radius);
        const Total sums[4] = {even & 0xffff, odd & 0xffff, even >> 16, odd >> 16};
        Total running[own];
        if constexpr (Channels == 1) {
#pragma unroll
            for (int i = 0; i < own; ++i) running[i] = sums[i] + (i > 0 ? running[i - 1] : 0);
        } else {
            // A carry from one channel into the next drops out of the differences.
            running[0] = sums[0] | sums[1] << Box::field_bits | sums[2] << 2 * Box::field_bits;
        }
        const Total before = core::block_scan(running[own - 1], core::Sum{}, Total{}, scratch).exclusive;
#pragma unroll
        for (int i = 0; i < own; ++i) prefixes[i][thread] = before + running[i];
        __syncthreads();
        slide(entering, leaving);
        if (!writes) continue;

        core::Chunk<uint8_t, 4> means{};
#pragma unroll
        for (int i = 0; i < own; ++i) {
            const Total sum = prefix(thread * own + i + radius) - prefix(thread * own + i - radius - 1);
            if constexpr (Channels == 1) {
                means.at[i] = mean(sum);
            } else {
#pragma unroll
                for (int c = 0; c < 3; ++c)
                    means.at[c] = mean((sum >> c * Box::field_bits) % (1 << Box::field_bits));
            }
        }
        core::store_chunk(box.dst, x * Channels, y, means);
    }
}

}  // namespace framelane::gpu
