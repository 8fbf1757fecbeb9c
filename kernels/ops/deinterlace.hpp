// Motion-adaptive deinterlacing of one plane. The filter over three fields follows Martin Weston's at the
// BBC, and limiting it by the motion follows Michael Niedermayer's yadif.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Keeps one field, and makes up the rows between. It runs once for each sample of
/// each pair of rows.
template <class Sample>
struct Deinterlace {
    /// Sums of bytes fit 16 bits, so the CPU takes twice as many at once.
    using Wide = std::conditional_t<sizeof(Sample) == 1, int16_t, int>;

    ImageView<const Sample> before, now, after;  ///< Each has at least two rows.
    ImageView<Sample> dst;
    int kept_parity;
    bool keeps_second;  ///< Whether that field was filmed after the other.
    /// There are no other frames, so only combing can tell of motion.
    bool is_alone;

    struct Rows {
        /// The missing row and the two on either side of it in its field, half a frame earlier and later.
        const Sample *earlier[5], *later[5];
        /// The two kept rows above it and the two below.
        const Sample* kept[4];
        /// The nearest two of those, a whole frame earlier and later.
        const Sample *kept_before[2], *kept_after[2];
        Sample *missing_out, *kept_out;
        const Sample* kept_in;
        Wide least_motion;
        /// All bits, or none at the edges. There the repeated rows would make any line look like a comb.
        Wide comb_mask;

        HOST_DEVICE static Wide wide(int value) { return static_cast<Wide>(value); }
        HOST_DEVICE static Wide gap(Wide a, Wide b) { return wide(greater(a, b) - lesser(a, b)); }

        HOST_DEVICE void operator()(int x) const {
            const auto over_time = [&](int row) { return wide(earlier[row][x] + later[row][x]); };
            const Wide above = wide(kept[1][x]), below = wide(kept[2][x]);
            const auto change = [&](const Sample* const* rows) {
                return wide(gap(wide(rows[0][x]), above) + gap(wide(rows[1][x]), below));
            };
            const Wide woven = wide(over_time(2) >> 1);
            const Wide own_change = gap(wide(earlier[2][x]), wide(later[2][x]));
            const Wide most_change = greater(own_change, greater(change(kept_before), change(kept_after)));
            const Wide motion = greater(wide(most_change >> 1), least_motion);

            // Weaving that makes a comb is wrong, however little the fields seem to have changed.
            const Wide far_above = wide(over_time(1) >> 1), far_below = wide(over_time(3) >> 1);
            // Neither is made by negating the other: ptxas 13.0 loses a negation between two maximums.
            const Wide ridge = lesser(wide(woven - greater(above, below)),
                                      greater(wide(far_above - above), wide(far_below - below)));
            const Wide trough = lesser(wide(lesser(above, below) - woven),
                                       greater(wide(above - far_above), wide(below - far_below)));
            const Wide leeway =
                motion == 0 ? motion : greater(motion, wide(greater(ridge, trough) & comb_mask));

            // The other field adds its vertical detail, unless it changes too fast for that to be real.
            const Wide near = wide(above + below), far = wide(kept[0][x] + kept[3][x]);
            const Wide detail = wide(12 * over_time(2) - 8 * wide(over_time(1) + over_time(3)) +
                                     2 * wide(over_time(0) + over_time(4)));
            const Wide with_detail = wide(34 * near - 2 * far + detail), without = wide(39 * near - 7 * far);
            const Wide filtered =
                wide(wide((gap(above, below) > own_change ? with_detail : without) + 32) >> 6);

            constexpr Wide top = sizeof(Sample) == 1 ? 255 : 65535;
            const Wide limited = clamped(filtered, wide(woven - leeway), wide(woven + leeway));
            missing_out[x] = static_cast<Sample>(clamped(limited, wide(0), top));
            kept_out[x] = kept_in[x];
        }
    };

    HOST_DEVICE Rows row(int pair) const {
        const int last = dst.size.height - 1;
        const auto in_field = [=](int y) { return y < 0 ? y & 1 : y > last ? last - ((y - last) & 1) : y; };
        // With an odd height, the last pair lacks one of its rows. It then only copies, or only makes up.
        const int missing = 2 * pair + 1 - kept_parity, copied = 2 * pair + kept_parity;
        Rows rows{};
        UNROLL
        for (int i = 0; i < 5; ++i) {
            rows.earlier[i] = (keeps_second ? now : before).row(in_field(missing + 2 * i - 4));
            rows.later[i] = (keeps_second ? after : now).row(in_field(missing + 2 * i - 4));
        }
        UNROLL
        for (int i = 0; i < 4; ++i) rows.kept[i] = now.row(in_field(missing + 2 * i - 3));
        UNROLL
        for (int i = 0; i < 2; ++i) {
            rows.kept_before[i] = before.row(in_field(missing + 2 * i - 1));
            rows.kept_after[i] = after.row(in_field(missing + 2 * i - 1));
        }
        rows.least_motion = is_alone ? 1 : 0;
        rows.comb_mask = missing < 2 || missing > last - 2 ? 0 : -1;
        rows.kept_in = now.row(in_field(copied));
        // `dst` has a spare row below it, which takes what is not wanted.
        rows.missing_out = dst.row(missing);
        rows.kept_out = dst.row(copied);
        return rows;
    }
};

}  // namespace framelane
