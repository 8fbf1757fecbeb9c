// The results of reductions over pictures, and what is compared between pictures.
#pragma once

#include <cfloat>
#include <climits>

#include "kernels/core/operators.hpp"
#include "kernels/image.hpp"

namespace framelane {

struct Statistics {
    uint64_t sum = 0, square_sum = 0;
    uint32_t count = 0;
    /// The first pixel in reading order with each extreme; meaningless while `count` is 0.
    core::Located<int> min{INT_MAX, INT_MAX}, max{INT_MIN, INT_MAX};
};

using CombineStatistics =
    core::Members<core::Member<&Statistics::sum, core::Sum>, core::Member<&Statistics::square_sum, core::Sum>,
                  core::Member<&Statistics::count, core::Sum>, core::Member<&Statistics::min, core::Least>,
                  core::Member<&Statistics::max, core::Greatest>>;

struct ValueSummary {
    double sum = 0;
    float min = FLT_MAX, max = -FLT_MAX;
};

using CombineSummaries =
    core::Members<core::Member<&ValueSummary::sum, core::Sum>, core::Member<&ValueSummary::min, core::Min>,
                  core::Member<&ValueSummary::max, core::Max>>;

/// A gray picture fills only the first.
using ChannelSums = core::Values<uint64_t, 4>;

enum class Metric : uint8_t { l1, squared_l2, hamming };

/// A picture's hash has a bit for each pixel of a thumbnail: whether it is darker than its right neighbour.
/// Runs once per row, and makes that row's word.
struct DifferenceHash {
    static constexpr Size thumbnail_size{17, 16};
    ConstPixels thumbnail;
    uint32_t* words;

    HOST_DEVICE void operator()(int /*x*/, int y) const {
        uint32_t word = 0;
        for (int x = 0; x + 1 < thumbnail.size.width; ++x)
            word |= (thumbnail(x, y) < thumbnail(x + 1, y) ? 1U : 0U) << x;
        words[y] = word;
    }
};

}  // namespace framelane
