#pragma once

#include "kernels/arithmetic.hpp"

namespace framelane {

/// What a filter sees beyond the picture `abcd`.
enum class Border : uint8_t {
    reflect,    // cb|abcd|cb
    replicate,  // aa|abcd|dd
    constant,   // 00|abcd|00
    wrap,       // cd|abcd|ab
};

/// The index that stands for `i`, however far outside [0, length) it is; -1 where the border is constant.
HOST_DEVICE constexpr int border_index(int i, int length, Border border) {
    if (i >= 0 && i < length) return i;
    if (border == Border::constant) return -1;
    if (border == Border::replicate || length == 1) return i < 0 ? 0 : length - 1;
    if (border == Border::wrap) return i - floor_div(i, length) * length;
    const int period = 2 * length - 2;
    const int phase = magnitude(i) < period ? magnitude(i) : magnitude(i) % period;
    return phase < length ? phase : period - phase;
}

}  // namespace framelane
