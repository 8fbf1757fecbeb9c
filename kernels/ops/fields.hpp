// How well the fields of two frames go together, block by block.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Of one field, against those that were filmed before it.
struct FieldScore {
    int comb;    ///< The energy of the combing, if it is woven with the last field.
    int change;  ///< The energy of its difference from the last field but one.
    int combed;  ///< How many pixels that move are plainly combed.
};

/// Runs once for each block. The scores of the first field stand above those of the second.
struct CompareFields {
    static constexpr int side = 16;

    ConstPixels before, now;
    int first_parity;
    ImageView<FieldScore> scores;

    HOST_DEVICE static int comb_of(int above, int level, int below) {
        return greater(greater(level - greater(above, below), lesser(above, below) - level), 0);
    }
    HOST_DEVICE static int energy_of(int difference) {
        constexpr int noise = 2;
        const int excess = greater(difference - noise, 0);
        return excess * excess;
    }

    /// Only rows of a known length vectorise, so the last block is moved in.
    HOST_DEVICE void operator()(int column, int row) const {
        if (now.size.width < side) return score<1>(column, row);
        score<side>(column, row);
    }

    template <int Width>
    HOST_DEVICE void score(int column, int row) const {
        constexpr int plain = 9;
        const int left = lesser(column * side, now.size.width - Width);
        FieldScore first{}, second{};
        for (int y = greater(row * side, 1); y < lesser((row + 1) * side, now.size.height - 1); ++y) {
            const bool is_first = y % 2 == first_parity;
            const uint8_t *own = now.row(y), *former = before.row(y);
            const uint8_t *above = now.row(y - 1), *below = now.row(y + 1);
            const uint8_t *former_above = before.row(y - 1), *former_below = before.row(y + 1);
            const uint8_t *woven = is_first ? own : former, *woven_above = is_first ? former_above : above,
                          *woven_below = is_first ? former_below : below;
            int change = 0;
            for (int i = 0; i < Width; ++i) {
                const ptrdiff_t x = ptrdiff_t{left} + i;
                const int across = comb_of(woven_above[x], woven[x], woven_below[x]);
                const int within = comb_of(above[x], own[x], below[x]);
                const int difference = magnitude(own[x] - former[x]);
                const int motion = greater(difference, magnitude(above[x] - former_above[x]));
                first.comb += energy_of(across);
                second.comb += energy_of(within);
                first.combed += lesser(across, motion) > plain ? 1 : 0;
                second.combed += lesser(within, motion) > plain ? 1 : 0;
                change += energy_of(difference);
            }
            (is_first ? first : second).change += change;
        }
        scores(column, row) = first;
        scores(column, scores.size.height / 2 + row) = second;
    }
};

}  // namespace framelane
