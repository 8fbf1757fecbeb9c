// A closer look at one window than HOG's: finer cells, in integers, so that all backends agree exactly.
//
// The window is resampled to cells of 2x2 pixels, each pixel the mean of 2x2 bilinear samples. A channel's
// value covers 2x2 cells. Six channels hold the gradients of one direction each and one holds all gradients,
// relative to those around; the last is brightness. This follows Dollár et al.'s aggregated channel features.
#pragma once

#include <cmath>

#include "kernels/border.hpp"
#include "kernels/image.hpp"

namespace framelane::patch {

constexpr int directions = 6, gradients = directions, brightness = directions + 1, channels = directions + 2;
constexpr int max_cells = 512, max_side = 64, samples_per_cell = 4, fraction_bits = 16;

constexpr bool fits(Size cells) {
    return lesser(cells.width, cells.height) >= 1 && greater(cells.width, cells.height) <= max_side &&
           cells.area() <= max_cells;
}

/// Where a window lies along one axis of the picture, in fixed point.
struct Span {
    int64_t start, length;
};

struct Tap {
    int16_t first, second, weight;
};

struct Workspace {
    Tap columns[samples_per_cell * (max_side + 1)], rows[samples_per_cell * (max_side + 1)];
    uint16_t roots[4 * (max_cells + 2 * max_side + 1)];
    uint16_t cells[channels * max_cells], pooled[channels * max_cells];
    /// The result, channel by channel and row by row, followed by a zero.
    uint8_t values[channels * max_cells + 1];
};

/// On a GPU, the threads of a block share the places, and wait for each other at the end.
template <class Work>
HOST_DEVICE void for_each_place(Size size, Work work) {
#ifdef __CUDA_ARCH__
    const float inverse = 1.0F / static_cast<float>(size.width);
    for (int i = threadIdx.x; i < size.width * size.height; i += blockDim.x) {
        const auto y = static_cast<int>((static_cast<float>(i) + 0.5F) * inverse);
        work(i - y * size.width, y);
    }
    __syncthreads();
#else
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) work(x, y);
#endif
}

/// Samples start a pixel of the patch before the window.
HOST_DEVICE Tap tap_at(int sample, Span span, int cells, int picture_length) {
    const auto step =
        static_cast<int>(static_cast<uint32_t>(span.length >> 2) / static_cast<uint32_t>(cells));
    const int64_t position = span.start + (int64_t{step} * (2 * sample - 3) - (1 << fraction_bits)) / 2;
    const auto pixel = static_cast<int>(position >> fraction_bits);
    return {static_cast<int16_t>(border_index(pixel, picture_length, Border::reflect)),
            static_cast<int16_t>(border_index(pixel + 1, picture_length, Border::reflect)),
            static_cast<int16_t>(position >> (fraction_bits - 8) & 255)};
}

/// In 65536ths of a level.
HOST_DEVICE int sample_at(ConstPixels gray, Tap column, Tap row) {
    const uint8_t *upper = gray.row(row.first), *lower = gray.row(row.second);
    const int above = upper[column.first] * (256 - column.weight) + upper[column.second] * column.weight;
    const int below = lower[column.first] * (256 - column.weight) + lower[column.second] * column.weight;
    return above * (256 - row.weight) + below * row.weight;
}

HOST_DEVICE int whole_root(int value) {
    return static_cast<int>(sqrtf(static_cast<float>(value)));
}

/// `corner` is the cell's first pixel in rows of `stride`.
HOST_DEVICE void count_cell(const uint16_t* corner, int stride, uint16_t* first_channel, int channel_step) {
    constexpr int cosines[directions] = {256, 222, 128, 0, -128, -222},
                  sines[directions] = {0, 128, 222, 256, 222, 128};
    int sums[channels] = {};
    UNROLL
    for (int i = 0; i < 4; ++i) {
        const uint16_t* pixel = corner + i / 2 * stride + i % 2;
        const int dx = pixel[1] - pixel[-1], dy = pixel[stride] - pixel[-stride],
                  length = whole_root(dx * dx + dy * dy);
        // A vote falls to nothing at the neighbouring direction.
        UNROLL
        for (int d = 0; d < directions; ++d)
            sums[d] += greater(magnitude(dx * cosines[d] + dy * sines[d]) - length * cosines[1], 0) >> 5;
        sums[gradients] += length, sums[brightness] += pixel[0];
    }
    UNROLL
    for (int c = 0; c < channels; ++c) first_channel[c * channel_step] = static_cast<uint16_t>(sums[c]);
}

HOST_DEVICE void normalize_cell(Workspace& work, Size cells, int x, int y) {
    constexpr int noise_floor = 2760, gain = 9 * 72 << 12;
    const int count = cells.width * cells.height, cell = y * cells.width + x;
    int around = noise_floor;
    UNROLL
    for (int i = 0; i < 9; ++i)
        around +=
            work.pooled[gradients * count + clamped(y + i / 3 * 2 - 2, 0, cells.height - 1) * cells.width +
                        clamped(x + i % 3 * 2 - 2, 0, cells.width - 1)];
    const auto scale = static_cast<int>(static_cast<float>(gain) / static_cast<float>(around));
    UNROLL
    for (int c = 0; c < brightness; ++c)
        work.values[c * count + cell] = saturate(work.pooled[c * count + cell] * scale >> 12);
    work.values[brightness * count + cell] = saturate(work.pooled[brightness * count + cell] >> 6);
}

/// Fills `work.values`. The picture is reflected beyond its border. On a GPU, all threads of a block call.
HOST_DEVICE void describe(ConstPixels gray, Span across, Span down, Size cells, Workspace& work) {
    const Size pixels{2 * cells.width + 2, 2 * cells.height + 2};
    const int count = cells.width * cells.height;
    for_each_place({2 * (pixels.width + pixels.height), 1}, [&](int i, int /*y*/) {
        if (const int row = i - 2 * pixels.width; row < 0)
            work.columns[i] = tap_at(i, across, cells.width, gray.size.width);
        else
            work.rows[row] = tap_at(row, down, cells.height, gray.size.height);
        if (i == 0) work.values[channels * count] = 0;
    });
    for_each_place(pixels, [&](int x, int y) {
        int sum = 0;
        UNROLL
        for (int i = 0; i < 4; ++i)
            sum += sample_at(gray, work.columns[2 * x + i % 2], work.rows[2 * y + i / 2]);
        work.roots[y * pixels.width + x] = static_cast<uint16_t>(whole_root(sum >> 6));
    });
    for_each_place(cells, [&](int x, int y) {
        count_cell(&work.roots[(2 * y + 1) * pixels.width + 2 * x + 1], pixels.width,
                   &work.cells[y * cells.width + x], count);
    });
    for_each_place(cells, [&](int x, int y) {
        const int cell = y * cells.width + x, right = x + 1 < cells.width ? 1 : 0,
                  below = y + 1 < cells.height ? cells.width : 0;
        UNROLL
        for (int c = 0; c < channels; ++c) {
            const uint16_t* first = &work.cells[c * count + cell];
            work.pooled[c * count + cell] =
                static_cast<uint16_t>(first[0] + first[right] + first[below] + first[below + right]);
        }
    });
    for_each_place(cells, [&](int x, int y) { normalize_cell(work, cells, x, y); });
}

}  // namespace framelane::patch
