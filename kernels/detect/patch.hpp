// A closer look at one window than HOG's: finer cells, in integers, so that all backends agree exactly.
//
// The window is resampled to cells of 2x2 pixels, each pixel the mean of 2x2 bilinear samples. A channel's
// value covers 2x2 cells. Six channels hold the gradients of one direction each and one holds all gradients,
// relative to those around; the last is brightness. This follows Dollár et al.'s aggregated channel features.
#pragma once

#include <cmath>
#include <span>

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
    /// A last cell's neighbour is read too, and then left out.
    uint16_t cells[channels * max_cells + 1], pooled[channels * max_cells];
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
    for (int y = 0; y < size.height; ++y) {
        INDEPENDENT
        for (int x = 0; x < size.width; ++x) work(x, y);
    }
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

HOST_DEVICE void take_roots(ConstPixels gray, Size pixels, Workspace& work) {
#ifdef __CUDA_ARCH__
    for_each_place(pixels, [&](int x, int y) {
        int sum = 0;
        UNROLL
        for (int i = 0; i < 4; ++i)
            sum += sample_at(gray, work.columns[2 * x + i % 2], work.rows[2 * y + i / 2]);
        work.roots[y * pixels.width + x] = static_cast<uint16_t>(whole_root(sum >> 6));
    });
#else
    // The same sums, but down the columns first, which vectorises and leaves a quarter of the look-ups.
    int left = gray.size.width, right = 0;
    for (const Tap& tap : std::span(work.columns, 2 * pixels.width)) {
        left = lesser<int>(left, lesser(tap.first, tap.second));

        right = greater<int>(right, greater(tap.first, tap.second));
    }
    int blended[INT16_MAX + 1], sums[2 * (max_side + 1)];
    for (int y = 0; y < pixels.height; ++y) {
        const auto blend = [&](Tap row) {
            return [upper = gray.row(row.first), lower = gray.row(row.second),
                    weight = row.weight](int x) -> int {
                return static_cast<uint16_t>(upper[x] * (256 - weight) + lower[x] * weight);
            };
        };
        const auto first_row = blend(work.rows[2 * y]);
        const auto second_row = blend(work.rows[2 * y + 1]);
        for (int x = left; x <= right; ++x) blended[x] = first_row(x) + second_row(x);
        const auto along = [&](Tap tap) {
            return blended[tap.first] * (256 - tap.weight) + blended[tap.second] * tap.weight;
        };
        for (int x = 0; x < pixels.width; ++x)
            sums[x] = along(work.columns[2 * x]) + along(work.columns[2 * x + 1]);
        for (int x = 0; x < pixels.width; ++x)
            work.roots[y * pixels.width + x] = static_cast<uint16_t>(whole_root(sums[x] >> 6));
    }
#endif
}

// What follows has no local arrays and no conditional loads, so that the CPU's loops over cells vectorise.

struct PixelGradient {
    int dx, dy, length;

    HOST_DEVICE PixelGradient(const uint16_t* pixel, int stride)
        : dx(pixel[1] - pixel[-1]),
          dy(pixel[stride] - pixel[-stride]),
          length(whole_root(dx * dx + dy * dy)) {}

    /// For a direction 256 long. It falls to nothing at the neighbouring one.
    HOST_DEVICE int vote(int x, int y) const {
        return greater(magnitude(dx * x + dy * y) - length * 222, 0) >> 5;
    }
};

/// `corner` is the cell's first pixel in rows of `stride`.
HOST_DEVICE void count_cell(const uint16_t* corner, int stride, uint16_t* first_channel, int channel_step) {
    const PixelGradient a(corner, stride), b(corner + 1, stride), c(corner + stride, stride),
        d(corner + stride + 1, stride);
    const int lengths = a.length + b.length + c.length + d.length,
              roots = corner[0] + corner[1] + corner[stride] + corner[stride + 1];
    const auto store = [&](int channel, int sum) {
        first_channel[channel * channel_step] = static_cast<uint16_t>(sum);
    };
    const auto votes = [&](int x, int y) {
        return a.vote(x, y) + b.vote(x, y) + c.vote(x, y) + d.vote(x, y);
    };
    store(0, votes(256, 0));
    store(1, votes(222, 128));
    store(2, votes(128, 222));
    store(3, votes(0, 256));
    store(4, votes(-128, 222));
    store(5, votes(-222, 128));
    store(gradients, lengths);
    store(brightness, roots);
}

/// `y` counts on through the channels.
HOST_DEVICE void pool_cell(Workspace& work, Size cells, int x, int y, bool is_last_row) {
    const uint16_t *upper = &work.cells[y * cells.width + x],
                   *lower = upper + (is_last_row ? 0 : cells.width);
    const int own = upper[0] + lower[0], next = upper[1] + lower[1];
    work.pooled[y * cells.width + x] =
        static_cast<uint16_t>(own + next + (own - next) * (x + 1 == cells.width));
}

HOST_DEVICE void normalize_cell(Workspace& work, Size cells, int x, int y) {
    constexpr int noise_floor = 2760, gain = 9 * 72 << 12;
    const int count = cells.width * cells.height, cell = y * cells.width + x;
    const uint16_t* plane = &work.pooled[gradients * count];
    const uint16_t *above = plane + greater(y - 2, 0) * cells.width, *here = plane + y * cells.width,
                   *below = plane + lesser(y + 2, cells.height - 1) * cells.width;
    const auto column = [&](int i) { return above[i] + here[i] + below[i]; };
    const int before = column(x - 2), after = column(x + 2), first = column(0),
              last = column(cells.width - 1);
    const int around = noise_floor + column(x) + before + (first - before) * (x < 2) + after +
                       (last - after) * (x + 2 >= cells.width);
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
    take_roots(gray, pixels, work);
    for_each_place(cells, [&](int x, int y) {
        count_cell(&work.roots[(2 * y + 1) * pixels.width + 2 * x + 1], pixels.width,
                   &work.cells[y * cells.width + x], count);
    });
    for_each_place(cells, [&](int x, int y) {
        UNROLL
        for (int c = 0; c < channels; ++c)
            pool_cell(work, cells, x, c * cells.height + y, y + 1 == cells.height);
    });
    for_each_place(cells, [&](int x, int y) { normalize_cell(work, cells, x, y); });
}

}  // namespace framelane::patch
