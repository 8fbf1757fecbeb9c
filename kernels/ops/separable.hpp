#pragma once

#include <span>
#include <vector>

#include "kernels/arithmetic.hpp"

namespace framelane {

constexpr int max_taps = 511;

/// How the sums of a separable filter's two passes become a level.
struct FilterScaling {
    int row_shift = 0;  ///< Brings the row pass into 16 bits.
    int column_shift = 0;
    int offset = 0;  ///< Added last.
    bool absolute = false;

    HOST_DEVICE int after_rows(int sum) const { return round_shift(sum, row_shift); }
    /// The result still needs saturating.
    HOST_DEVICE int after_columns(int sum) const {
        const int value = round_shift(sum, column_shift);
        return (absolute ? magnitude(value) : value) + offset;
    }
};

/// A filter in fixed point, so that every backend gives the same bytes. Each list of taps has an odd length.
struct SeparableFilter {
    std::vector<int16_t> row, column;
    FilterScaling scaling;

    /// Taps are applied as given, not mirrored, and centred on element `size / 2`. Throws `UsageError` if
    /// there are too many, or if they amplify more than fixed point can follow.
    static SeparableFilter make(std::span<const double> row, std::span<const double> column);
    /// Reaches three sigmas either way, as OpenCV's `GaussianBlur` does.
    static SeparableFilter gaussian(double sigma);

    int row_radius() const { return static_cast<int>(row.size() / 2); }
    int column_radius() const { return static_cast<int>(column.size() / 2); }
};

/// Taps `i` and `i + 1` in one word, as two-way dot products take them; zero beyond either end.
inline int tap_pair(std::span<const int16_t> taps, int i) {
    const auto tap = [&](int j) -> uint32_t {
        return j >= 0 && j < std::ssize(taps) ? static_cast<uint16_t>(taps[j]) : 0;
    };
    return static_cast<int>(tap(i) | tap(i + 1) << 16);
}

}  // namespace framelane
