// Reductions of pictures, and distances between vectors.
#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <vector>

#include "kernels/core/metrics.hpp"
#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/measures.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

/// Takes as much of a row as fills whole vectors, and returns how much that is.
int add_vectors([[maybe_unused]] const uint8_t* row, [[maybe_unused]] int width,
                [[maybe_unused]] uint8_t& low, [[maybe_unused]] uint8_t& high, [[maybe_unused]] uint32_t& sum,
                [[maybe_unused]] uint32_t& square_sum) {
    int x = 0;
#if HWY_TARGET != HWY_SCALAR
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::ScalableTag<uint8_t> bytes;
    const hn::ScalableTag<int16_t> halves;
    const hn::ScalableTag<int32_t> words;
    auto least = hn::Set(bytes, 255), greatest = hn::Zero(bytes);
    auto sums = hn::Zero(words), squares = hn::Zero(words), more_squares = hn::Zero(words);
    constexpr int lanes = hn::MaxLanes(bytes);
    if (width < lanes) return 0;
    for (; x + lanes <= width; x += lanes) {
        const auto values = hn::LoadU(bytes, row + x);
        hwy::Prefetch(row + x + 2048);
        least = hn::Min(least, values);
        greatest = hn::Max(greatest, values);
        sums = hn::Add(sums, hn::BitCast(words, hn::SumsOf8(values)));
        const auto pairs = hn::BitCast(hn::ScalableTag<uint16_t>{}, values);
        const auto even = hn::And(hn::BitCast(halves, pairs), hn::Set(halves, 255)),
                   odd = hn::BitCast(halves, hn::ShiftRight<8>(pairs));
        squares = hn::ReorderWidenMulAccumulate(words, even, even, squares, more_squares);
        squares = hn::ReorderWidenMulAccumulate(words, odd, odd, squares, more_squares);
    }
    std::array<uint8_t, lanes> lows{}, highs{};
    hn::StoreU(least, bytes, lows.data());
    hn::StoreU(greatest, bytes, highs.data());
    for (int i = 0; i < lanes; ++i) {
        low = lesser(low, lows[i]);
        high = greater(high, highs[i]);
    }
    sum = hn::GetLane(hn::SumOfLanes(words, sums));
    square_sum = hn::GetLane(hn::SumOfLanes(words, hn::Add(squares, more_squares)));
#endif
    return x;
}

/// Takes a whole row at once, and searches it only if it holds a new extreme.
void add_row(Statistics& total, const uint8_t* row, int width, int first_index) {
    uint32_t sum = 0, square_sum = 0;
    uint8_t low = 255, high = 0;
    for (ptrdiff_t x = add_vectors(row, width, low, high, sum, square_sum); x < width; ++x) {
        low = lesser(low, row[x]);
        high = greater(high, row[x]);
        sum += row[x];
        square_sum += row[x] * row[x];
    }
    const auto index_of = [&](uint8_t level) HWY_ATTR {
        return first_index + static_cast<int>(std::find(row, row + width, level) - row);
    };
    total.sum += sum;
    total.square_sum += square_sum;
    total.count += width;
    if (low < total.min.key) total.min = {low, index_of(low)};
    if (high > total.max.key) total.max = {high, index_of(high)};
}

Statistics measure_band(ConstPixels gray, ConstPixels mask, int top, int bottom) {
    const int width = gray.size.width;
    Statistics total;
    for (int y = top; y < bottom; ++y) {
        if (!mask) {
            add_row(total, gray.row(y), width, y * width);
            continue;
        }
        const uint8_t* chosen = mask.row(y);
        for (int x = 0, end = 0; x < width; x = end) {
            x = static_cast<int>(std::find_if(chosen + x, chosen + width, std::identity{}) - chosen);
            end = static_cast<int>(std::find(chosen + x, chosen + width, 0) - chosen);
            if (x < end) add_row(total, gray.row(y) + x, end - x, y * width + x);
        }
    }
    return total;
}

ChannelSums sum_band(ConstPixels src, int top, int bottom) {
    ChannelSums total{};
    if (src.channels == 1) {
        // Memory is the limit, so the other statistics cost nothing.
        total.at[0] = measure_band(src, {}, top, bottom).sum;
        return total;
    }
    for (int y = top; y < bottom; ++y) {
        uint32_t sums[4] = {};
        const uint32_t* row = src.as<uint32_t>().row(y);
        for (int x = 0; x < src.size.width; ++x)
            for (int c = 0; c < 4; ++c) sums[c] += row[x] >> 8 * c & 255;
        for (int c = 0; c < 4; ++c) total.at[c] += sums[c];
    }
    return total;
}

void profile_band(ConstPixels gray, int top, int bottom, uint32_t* rows, uint32_t* HWY_RESTRICT columns) {
    for (int y = top; y < bottom; ++y) {
        const uint8_t* row = gray.row(y);
        uint32_t sum = 0;
        for (int x = 0; x < gray.size.width; ++x) {
            sum += row[x];
            columns[x] += row[x];
        }
        rows[y] = sum;
    }
}

uint64_t measure_distance(Metric metric, const uint32_t* a, const uint32_t* b, int length) {
    const auto sum = [&](auto term) HWY_ATTR {
        uint64_t total = 0;
        for (int i = 0; i < length; ++i) total += term(a[i], b[i]);
        return total;
    };
    if (metric == Metric::hamming) return sum(core::Hamming{});
    return metric == Metric::l1 ? sum(core::L1{}) : sum(core::SquaredL2{});
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {
namespace {

/// The operators are exact and commute, so the order in which bands finish does not show.
template <class T, class Op, class Measure>
T reduce_bands(const CpuBackend& backend, Size size, Op op, Measure measure) {
    T total{};
    std::mutex mutex;
    backend.for_each_band(size, 0, [&](int top, int bottom) {
        const T part = measure(top, bottom);
        const std::lock_guard lock(mutex);
        total = op(total, part);
    });
    return total;
}

}  // namespace

HWY_EXPORT(measure_band);
HWY_EXPORT(sum_band);
HWY_EXPORT(profile_band);
HWY_EXPORT(measure_distance);

void CpuBackend::statistics(ConstPixels gray, ConstPixels mask, Statistics* result) {
    *result = reduce_bands<Statistics>(*this, gray.size, CombineStatistics{}, [&](int top, int bottom) {
        return HWY_DYNAMIC_DISPATCH(measure_band)(gray, mask, top, bottom);
    });
}

void CpuBackend::channel_sums(ConstPixels src, ChannelSums* result) {
    *result = reduce_bands<ChannelSums>(*this, src.size, core::Each<core::Sum>{}, [&](int top, int bottom) {
        return HWY_DYNAMIC_DISPATCH(sum_band)(src, top, bottom);
    });
}

void CpuBackend::summarize(ImageView<const float> values, ValueSummary* result) {
    // Rows are added in order, so that the rounding does not depend on the number of threads.
    std::vector<ValueSummary> rows(values.size.height);
    for_each_band(values.size, 0, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y)
            rows[y] = std::transform_reduce(values.row(y), values.row(y) + values.size.width, ValueSummary{},
                                            CombineSummaries{},
                                            [](float value) { return ValueSummary{value, value, value}; });
    });
    *result = std::accumulate(rows.begin(), rows.end(), ValueSummary{}, CombineSummaries{});
}

void CpuBackend::profiles(ConstPixels gray, uint32_t* rows, uint32_t* columns) {
    std::fill_n(columns, gray.size.width, 0);
    std::mutex mutex;
    for_each_band(gray.size, 0, [&](int top, int bottom) {
        std::vector<uint32_t> part(gray.size.width);
        HWY_DYNAMIC_DISPATCH(profile_band)(gray, top, bottom, rows, part.data());
        const std::lock_guard lock(mutex);
        std::transform(part.begin(), part.end(), columns, columns, std::plus{});
    });
}

void CpuBackend::distances(Metric metric, ImageView<const uint32_t> queries,
                           ImageView<const uint32_t> candidates, uint64_t* results) {
    for (int query = 0; query < queries.size.height; ++query)
        for (int i = 0; i < candidates.size.height; ++i)
            *results++ = HWY_DYNAMIC_DISPATCH(measure_distance)(metric, queries.row(query), candidates.row(i),
                                                                candidates.size.width);
}

}  // namespace framelane::cpu
#endif
