// Means and deviations of square windows, read from integral images at a cost that has a bound whatever the
// radius.
#pragma once

#include <cmath>

#include "kernels/border.hpp"
#include "kernels/image.hpp"

namespace framelane {

/// Up to here a square's sum has 16 bits.
constexpr int max_direct_box_radius = 7;

/// Sums of 32 bits may wrap, because every window's true sum still fits.
constexpr int max_window_radius = 2000;

/// A window's sum along one axis, as a combination of prefix sums. A window that leaves the picture needs
/// no padded copy: what a border repeats is itself a difference of prefix sums.
struct PrefixTerms {
    static constexpr int count = 5;
    int length[count];  ///< How many pixels the prefix covers.
    int factor[count];

    /// `border` is `reflect` or `replicate`.
    HOST_DEVICE PrefixTerms(int centre, int radius, int size, Border border)
        : length{0, 0, 1, size - 1, size}, factor{} {
        add(0, centre + radius + 1, 1, size, border);
        add(1, centre - radius, -1, size, border);
    }

private:
    HOST_DEVICE void add(int slot, int end, int sign, int size, Border border) {
        int first = 0, all_but_last = 0, all = 0;
        length[slot] = clamped(end, 0, size);
        factor[slot] = sign;
        if (border == Border::replicate || size == 1) {
            first = lesser(end, 0);
            all = greater(end - size, 0);
            all_but_last = -all;
        } else if (end != length[slot]) {
            const int period = 2 * size - 2, periods = floor_div(end, period), phase = end - periods * period;
            const bool mirrored = phase > size;
            length[slot] = mirrored ? period + 1 - phase : phase;
            factor[slot] = mirrored ? -sign : sign;
            first = -periods;
            all = all_but_last = periods + (mirrored ? 1 : 0);
        }
        factor[2] += sign * first;
        factor[3] += sign * all_but_last;
        factor[4] += sign * all;
    }
};

template <class Sum>
HOST_DEVICE Sum window_sum(ImageView<const Sum> table, int x, int y, int radius, Border border) {
    if (x > radius && y > radius && x + radius < table.size.width && y + radius < table.size.height) {
        const int left = x - radius - 1, top = y - radius - 1, right = x + radius, bottom = y + radius;
        return table(right, bottom) - table(left, bottom) - table(right, top) + table(left, top);
    }
    const PrefixTerms columns(x, radius, table.size.width, border),
        rows(y, radius, table.size.height, border);
    Sum sum = 0;
    UNROLL
    for (int j = 0; j < PrefixTerms::count; ++j) {
        if (rows.factor[j] == 0 || rows.length[j] == 0) continue;
        UNROLL
        for (int i = 0; i < PrefixTerms::count; ++i)
            if (columns.factor[i] != 0 && columns.length[i] != 0)
                sum += static_cast<Sum>(columns.factor[i] * rows.factor[j]) *
                       table(columns.length[i] - 1, rows.length[j] - 1);
    }
    return sum;
}

struct WindowMean {
    ImageView<const uint32_t> sums;
    Pixels dst;
    int channel, radius;
    Border border;

    HOST_DEVICE void operator()(int x, int y) const {
        const uint32_t area = (2 * radius + 1) * (2 * radius + 1);
        dst(x, y, channel) = static_cast<uint8_t>((window_sum(sums, x, y, radius, border) + area / 2) / area);
    }
};

struct WindowDeviation {
    ImageView<const uint32_t> sums;
    ImageView<const uint64_t> squares;
    Pixels dst;
    int radius;

    HOST_DEVICE void operator()(int x, int y) const {
        const uint64_t side = 2 * radius + 1, area = side * side;
        const uint64_t sum = window_sum(sums, x, y, radius, Border::reflect);
        const uint64_t spread = area * window_sum(squares, x, y, radius, Border::reflect) - sum * sum;
        dst(x, y) =
            saturate(static_cast<int>(rintf(sqrtf(static_cast<float>(spread)) / static_cast<float>(area))));
    }
};

}  // namespace framelane
