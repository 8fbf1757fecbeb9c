// HOG with a cell in each lane. A task streams down a strip of one level: it samples a row of cells, finds
// their histograms in the 16 roles that a cell plays in its four blocks, normalises the blocks that are then
// complete, and adds their share to every window that holds them. No level or descriptor is ever stored.
#include <algorithm>
#include <cmath>

#include "kernels/detect/cpu/hog_scanner.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/detect/cpu/hog.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using hog::bins;
using hog::block_features;
using hog::cell_size;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;
constexpr int lanes = hn::MaxLanes(d);

/// Along one axis: which half of the block a cell is, times two, plus which cell its pixels vote in.
constexpr int axis_roles = 4, roles = axis_roles * axis_roles;

/// The outer four pixels of a block have no share in its far cell.
constexpr bool has_share(int role, int pixel) {
    return role == 1 ? pixel >= 4 : role != 2 || pixel < 4;
}

class Strip {
public:
    Strip(ConstPixels gray, const HogSampling& level, const HogWeights& weights)
        : gray_(gray),
          level_(level),
          weights_(weights),
          stride_(level.stride),
          blended_(gray.size.width + 2),
          pixels_(plane(ring_rows * cell_size)),
          histograms_(plane(2 * roles * bins)),
          features_(plane(block_features)) {}

    /// Adds block rows `top` to `bottom - 1` to `totals`, whose first row is the highest window that holds
    /// them.
    void score(int top, int bottom, float* totals) {
        sample_row(top * cell_size - 1);
        sample_row(top * cell_size);
        for (int row = top; row <= bottom; ++row) {
            for (int y = 1; y <= cell_size; ++y) sample_row(row * cell_size + y);
            for (int x = 0; x <= level_.blocks.width; x += lanes) count_votes(row, x);
            if (row == top) continue;
            for (int x = 0; x < level_.blocks.width; x += lanes) normalize_blocks(row - 1, x);
            score_blocks(row - 1, totals + (row - 1 - top + weights_.blocks.height - 1) * stride_);
        }
    }

private:
    static constexpr int ring_rows = cell_size + 2;

    hwy::AlignedFreeUniquePtr<float[]> plane(int rows) const {
        const size_t count = static_cast<size_t>(rows + 1) * stride_;
        auto values = hwy::AllocateAligned<float>(count);
        std::fill_n(values.get(), count, 0.0F);
        return values;
    }
    float* pixel_row(int y) const { return &pixels_[(y + 1) % ring_rows * cell_size * stride_]; }
    float* histogram_row(int row) const { return &histograms_[row % 2 * roles * bins * stride_]; }

    /// Takes a level's row, or its square roots, in the order of `HogSampling`, 16 times too large.
    void sample_row(int y) {
        const HogSampling::Row row = level_.rows[y + 1];
        const int width = gray_.size.width;
        const uint8_t* HWY_RESTRICT upper = gray_.row(row.upper);
        const uint8_t* HWY_RESTRICT lower = gray_.row(std::min(row.upper + 1, gray_.size.height - 1));
        uint16_t* HWY_RESTRICT blended = blended_.data();
        for (int x = 0; x < width; ++x)
            blended[x] = static_cast<uint16_t>(upper[x] * (256 - row.weight) + lower[x] * row.weight);

        const hn::RebindToSigned<Floats> ints;
        const auto low_half = hn::Set(ints, 0xffff);
        const bool gamma = weights_.gamma;
        float* out = pixel_row(y);
        for (int phase = 0; phase < cell_size; ++phase)
            for (ptrdiff_t i = phase * stride_, end = i + level_.blocks.width + 2; i < end; i += lanes) {
                // One word holds both neighbours.
                const auto pair = hn::GatherOffset(ints, reinterpret_cast<const int32_t*>(blended),
                                                   hn::LoadU(ints, &level_.offsets[i]));
                const Vector left = hn::ConvertTo(d, hn::And(pair, low_half));
                const Vector right = hn::ConvertTo(d, hn::And(hn::ShiftRight<16>(pair), low_half));
                const Vector pixel =
                    hn::MulAdd(hn::Sub(right, left), hn::LoadU(d, &level_.fractions[i]), left);
                hn::StoreU(gamma ? hn::Sqrt(pixel) : hn::Mul(pixel, hn::Set(d, 1.0F / 16)), d, out + i);
            }
    }

    /// Gives a gradient's length, and that times its angle in bins, from 0 at the centre of the first.
    static HWY_INLINE void polar(Vector dx, Vector dy, Vector& length, Vector& moment) {
        const Vector square = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Set(d, 1e-20F)));
        const Vector rough = hn::ApproximateReciprocalSqrt(square);
        const Vector inverse = hn::Mul(
            rough, hn::NegMulAdd(hn::Mul(square, hn::Set(d, 0.5F)), hn::Mul(rough, rough), hn::Set(d, 1.5F)));
        const Vector t = hn::Mul(hn::Sub(hn::Abs(dy), hn::Abs(dx)), inverse), t2 = hn::Mul(t, t);
        Vector series = hn::MulAdd(t2, hn::Set(d, hog::angle_c7), hn::Set(d, hog::angle_c5));
        series = hn::MulAdd(t2, hn::MulAdd(t2, series, hn::Set(d, hog::angle_c3)), hn::Set(d, hog::angle_c1));
        const Vector angle =
            hn::Xor(hn::MulAdd(t, series, hn::Set(d, 2.25F)), hn::And(hn::Xor(dx, dy), hn::SignBit(d)));
        const Vector wrapped = hn::Add(angle, hn::IfThenElse(hn::Lt(angle, hn::Set(d, 0.5F)),
                                                             hn::Set(d, bins - 0.5F), hn::Set(d, -0.5F)));
        length = hn::Mul(square, inverse);
        moment = hn::Mul(length, wrapped);
    }

    /// The weighted sum of `value(pixel)` over a cell, in each role.
    template <class Value>
    HWY_INLINE void weigh_cell(Value value, Vector (&sums)[roles]) const {
        UNROLL
        for (Vector& sum : sums) sum = hn::Zero(d);
        for (int y = 0; y < cell_size; ++y) {
            Vector along[axis_roles] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
            UNROLL
            for (int x = 0; x < cell_size; ++x) {
                const Vector vote = value(y * cell_size + x);
                UNROLL
                for (int role = 0; role < axis_roles; ++role)
                    if (has_share(role, x))
                        along[role] = hn::MulAdd(vote, hn::Set(d, weights_.axis[x][role]), along[role]);
            }
            UNROLL
            for (int role = 0; role < roles; ++role)
                sums[role] = hn::MulAdd(along[role / axis_roles],
                                        hn::Set(d, weights_.axis[y][role % axis_roles]), sums[role]);
        }
    }

    /// A bin's triangular vote is the second difference of ramps, max(0, angle - k). Ramps cost less per
    /// pixel, and the differences can wait until the cell has been summed.
    void count_votes(int row, int x) {
        Vector length[cell_size * cell_size], moment[cell_size * cell_size];
        for (int y = 0; y < cell_size; ++y) {
            const int line = row * cell_size + y;
            const float *above = pixel_row(line - 1) + x, *here = pixel_row(line) + x,
                        *below = pixel_row(line + 1) + x;
            UNROLL
            for (int phase = 0; phase < cell_size; ++phase) {
                const auto at = [&](const float* pixels, int p)
                                    HWY_ATTR { return hn::LoadU(d, pixels + level_.place(p)); };
                polar(hn::Sub(at(here, phase + 1), at(here, phase - 1)),
                      hn::Sub(at(below, phase), at(above, phase)), length[y * cell_size + phase],
                      moment[y * cell_size + phase]);
            }
        }

        Vector total[roles], ramps[bins][roles];
        weigh_cell([&](int i) HWY_ATTR { return length[i]; }, total);
        weigh_cell([&](int i) HWY_ATTR { return moment[i]; }, ramps[0]);
        for (int k = 1; k < bins; ++k) {
            const Vector knot = hn::Set(d, static_cast<float>(k));
            weigh_cell(
                [&](int i)
                    HWY_ATTR { return hn::Max(hn::NegMulAdd(length[i], knot, moment[i]), hn::Zero(d)); },
                ramps[k]);
        }

        float* out = histogram_row(row) + x;
        for (int role = 0; role < roles; ++role) {
            // What lies beyond the last bin's centre wraps around to the first.
            Vector before = hn::Add(total[role], ramps[bins - 1][role]);
            UNROLL
            for (int bin = 0; bin < bins; ++bin) {
                const Vector after =
                    bin + 1 < bins ? hn::Sub(ramps[bin][role], ramps[bin + 1][role]) : ramps[bin][role];
                hn::StoreU(hn::Sub(before, after), d, out + (role * bins + bin) * stride_);
                before = after;
            }
        }
    }

    void normalize_blocks(int row, int x) {
        const float* halves[2] = {histogram_row(row) + x, histogram_row(row + 1) + x};
        Vector values[block_features], squares = hn::Zero(d);
        for (int cell = 0; cell < 4; ++cell)
            for (int bin = 0; bin < bins; ++bin) {
                Vector sum = hn::Zero(d);
                UNROLL
                for (int quarter = 0; quarter < 4; ++quarter) {
                    const int right = quarter / 2, lower = quarter % 2;
                    const int role = (2 * right + cell / 2) * axis_roles + 2 * lower + cell % 2;
                    sum = hn::Add(sum, hn::LoadU(d, halves[lower] + (role * bins + bin) * stride_ + right));
                }
                values[cell * bins + bin] = sum;
                squares = hn::MulAdd(sum, sum, squares);
            }
        const auto inverse_norm = [&](float epsilon) HWY_ATTR {
            return hn::Div(hn::Set(d, 1), hn::Add(hn::Sqrt(squares), hn::Set(d, epsilon)));
        };
        Vector scale = inverse_norm(16 * hog::first_epsilon);
        squares = hn::Zero(d);
        for (Vector& value : values) {
            value = hn::Min(hn::Mul(value, scale), hn::Set(d, hog::clip));

            squares = hn::MulAdd(value, value, squares);
        }
        scale = inverse_norm(hog::second_epsilon);
        for (int i = 0; i < block_features; ++i)
            hn::StoreU(hn::Mul(values[i], scale), d, &features_[i * stride_ + x]);
    }

    /// Scores a few rows of the template at once, so that each feature loaded serves several windows.
    template <int Vectors>
    HWY_INLINE void score_group(int x, int first_row, float* totals) const {
        constexpr int rows = HogWeights::group_rows;
        const float* weight = weights_.group(first_row);
        Vector sums[rows][Vectors];
        UNROLL
        for (int i = 0; i < rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(d);
        for (int feature = 0; feature < block_features; ++feature) {
            const float* values = &features_[feature * stride_ + x];
            for (int column = 0; column < weights_.blocks.width; ++column, weight += rows) {
                Vector loaded[Vectors];
                UNROLL
                for (int v = 0; v < Vectors; ++v) loaded[v] = hn::LoadU(d, values + column + v * lanes);
                UNROLL
                for (int i = 0; i < rows * Vectors; ++i)
                    sums[i / Vectors][i % Vectors] = hn::MulAdd(
                        loaded[i % Vectors], hn::Set(d, weight[i / Vectors]), sums[i / Vectors][i % Vectors]);
            }
        }
        UNROLL
        for (int i = 0; i < rows * Vectors; ++i) {
            if (first_row + i / Vectors >= weights_.blocks.height) break;
            float* total = totals - (first_row + i / Vectors) * stride_ + x + i % Vectors * lanes;
            hn::StoreU(hn::Add(hn::LoadU(d, total), sums[i / Vectors][i % Vectors]), d, total);
        }
    }

    /// `totals` is the row of the windows whose top this row of blocks is.
    void score_blocks(int row, float* totals) const {
        constexpr int wide = HWY_TARGET == HWY_AVX3 ? 3 : 2;  // As many as there are registers for.
        const Size windows = level_.windows;
        for (int x = 0; x < windows.width; x += wide * lanes)
            for (int first = 0; first < weights_.blocks.height && first <= row;
                 first += HogWeights::group_rows) {
                if (row - first - HogWeights::group_rows + 1 >= windows.height) continue;
                const int left = std::min(ceil_div(windows.width - x, lanes), wide);
                if (left == 1) score_group<1>(x, first, totals);
                if (left == 2) score_group<2>(x, first, totals);
                if (left == 3) score_group<3>(x, first, totals);
            }
    }

    ConstPixels gray_;
    const HogSampling& level_;
    const HogWeights& weights_;
    ptrdiff_t stride_;
    std::vector<uint16_t> blended_;
    hwy::AlignedFreeUniquePtr<float[]> pixels_, histograms_, features_;
};

void score_strip(ConstPixels gray, const HogSampling& level, const HogWeights& weights, int top, int bottom,
                 float* totals) {
    Strip(gray, level, weights).score(top, bottom, totals);
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(score_strip);

void score_hog_strip(ConstPixels gray, const HogSampling& level, const HogWeights& weights, int top,
                     int bottom, float* totals) {
    HWY_DYNAMIC_DISPATCH(score_strip)(gray, level, weights, top, bottom, totals);
}

}  // namespace framelane::cpu
#endif
