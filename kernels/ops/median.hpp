// Median selection: sorting networks for 3x3 and 5x5 windows, and a sliding histogram for larger ones.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

constexpr int max_network_radius = 2;
constexpr int max_median_radius = 127;  // A window's pixel count fits 16 bits.

/// Sorts 3, 4 or 5 values in place. `order(a, b)` leaves the lesser in `a`, lane by lane.
template <class Order, class T>
HOST_DEVICE void sort_network(Order order, T& a, T& b, T& c) {
    order(a, c);
    order(a, b);
    order(b, c);
}
template <class Order, class T>
HOST_DEVICE void sort_network(Order order, T& a, T& b, T& c, T& d) {
    order(a, c);
    order(b, d);
    order(a, b);
    order(c, d);
    order(b, c);
}
template <class Order, class T>
HOST_DEVICE void sort_network(Order order, T& a, T& b, T& c, T& d, T& e) {
    order(a, d);
    order(b, e);
    order(a, c);
    order(b, d);
    order(a, b);
    order(c, e);
    order(b, c);
    order(d, e);
    order(c, d);
}
template <class Order, class T, int Side>
HOST_DEVICE void sort_network(Order order, T (&v)[Side]) {
    if constexpr (Side == 3)
        sort_network(order, v[0], v[1], v[2]);
    else
        sort_network(order, v[0], v[1], v[2], v[3], v[4]);
}

/// Takes a window whose every line `m[i]` is sorted, and leaves its median in the centre. Once it is sorted
/// both ways, only the middle anti-diagonals can hold the median. The compiler drops the unused comparisons.
template <class Order, class T, int Side>
HOST_DEVICE void select_median(Order order, T (&m)[Side][Side]) {
    if constexpr (Side == 3) {
        UNROLL
        for (int i = 0; i < 3; ++i) sort_network(order, m[0][i], m[1][i], m[2][i]);
        sort_network(order, m[0][2], m[1][1], m[2][0]);
    } else {
        UNROLL
        for (int i = 0; i < 5; ++i) sort_network(order, m[0][i], m[1][i], m[2][i], m[3][i], m[4][i]);
        sort_network(order, m[0][3], m[1][2], m[2][1], m[3][0]);
        sort_network(order, m[0][4], m[1][3], m[2][2], m[3][1], m[4][0]);
        sort_network(order, m[1][4], m[2][3], m[3][2], m[4][1]);
        sort_network(order, m[3][0], m[2][2], m[1][4]);
    }
}

/// Huang's method, down one column of one channel. `counts` is scratch for 256 counters, `stride` apart.
HOST_DEVICE void slide_median(ConstPixels src, Pixels dst, int x, int channel, int top, int bottom,
                              int radius, uint16_t* counts, int stride) {
    for (int level = 0; level < 256; ++level) counts[level * stride] = 0;
    int median = 0, below = 0;
    const auto count_row = [&](int y, int change) {
        const int row = clamped(y, 0, src.size.height - 1);
        for (int column = x - radius; column <= x + radius; ++column) {
            const int level = src(clamped(column, 0, src.size.width - 1), row, channel);
            counts[level * stride] = static_cast<uint16_t>(counts[level * stride] + change);
            below += level < median ? change : 0;
        }
    };
    const int rank = 2 * radius * (radius + 1);
    for (int y = top - radius; y < top + radius; ++y) count_row(y, 1);
    for (int y = top; y < bottom; ++y) {
        count_row(y + radius, 1);
        while (below > rank) below -= counts[--median * stride];
        while (below + counts[median * stride] <= rank) below += counts[median++ * stride];
        dst(x, y, channel) = static_cast<uint8_t>(median);
        count_row(y - radius, -1);
    }
}

}  // namespace framelane
