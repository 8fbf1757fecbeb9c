// Finding where each block of a gray picture has gone in other pictures, on one level of their pyramids.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

constexpr int match_side = 16;
constexpr int max_match_targets = 6;

struct BlockMatch {
    static constexpr int fine_steps = 64;

    int16_t x, y;           ///< In whole pixels. The block stays inside the picture.
    int8_t fine_x, fine_y;  ///< What is left, in `fine_steps` of a pixel.
    uint16_t cost;          ///< The sum of absolute differences.
    /// How much that grows a pixel away, along the axis where it grows less. It is 0 on a flat patch, on a
    /// straight edge along an axis, and where the search has not come to rest.
    uint16_t sharpness;
};

/// The matches of a grid of blocks, for one target after the other.
struct MatchField {
    BlockMatch* matches = nullptr;
    Size grid;
    int spacing = match_side;

    HOST_DEVICE BlockMatch& at(int column, int row, int target = 0) const {
        return matches[(target * grid.height + row) * grid.width + column];
    }
    /// Of a block's first column or row. The last blocks are moved in, so that they are whole.
    HOST_DEVICE int start(int index, int length) const {
        return lesser(index * spacing, length - match_side);
    }
};

struct BlockSearch {
    /// All of one size, and no smaller than a block.
    ConstPixels from, to[max_match_targets];
    int targets;
    MatchField field;
    /// From the level of half the size. Without it, all places nearby are tried.
    MatchField coarser;
    /// A block stays where it is, or goes with its parent, unless another place saves more than this many
    /// 64ths of the cost. That keeps it from matching noise with noise.
    int inertia;
    /// It also stays unless it saves this much, or most of its cost. Blotches of noise look like each other.
    int margin;

    /// `cost_at(x, y)` compares the block with the one that begins there in the target.
    template <class Cost>
    HOST_DEVICE BlockMatch find(int column, int row, int target, Cost cost_at) const {
        const int left = field.start(column, from.size.width), top = field.start(row, from.size.height);
        const int most_x = from.size.width - match_side - left, most_y = from.size.height - match_side - top;
        int best = cost_at(left, top), best_x = 0, best_y = 0;
        const int still = best;
        const auto cost_of = [&](int x, int y) {
            return cost_at(left + clamped(x, -left, most_x), top + clamped(y, -top, most_y));
        };
        const auto consider = [&](int x, int y, int cost) {
            if (cost >= best) return;
            best = cost;
            best_x = clamped(x, -left, most_x);
            best_y = clamped(y, -top, most_y);
        };

        const bool has_hints = coarser.matches != nullptr;
        const auto try_hint = [&](int x, int y) {
            const int parent_column = (left + match_side / 2) / (2 * coarser.spacing) + x;
            const int parent_row = (top + match_side / 2) / (2 * coarser.spacing) + y;
            const BlockMatch hint = coarser.at(clamped(parent_column, 0, coarser.grid.width - 1),
                                               clamped(parent_row, 0, coarser.grid.height - 1), target);
            const int across = 2 * hint.x, down = 2 * hint.y;
            if ((across != 0 || down != 0) && (across != best_x || down != best_y))
                consider(across, down, cost_of(across, down));
        };
        if (has_hints) try_hint(0, 0);
        const BlockMatch at_rest{.x = static_cast<int16_t>(best_x),
                                 .y = static_cast<int16_t>(best_y),
                                 .cost = static_cast<uint16_t>(best)};
        // At the rim of what moves, it is a neighbour of the parent that knows the way.
        for (int i = 0; has_hints && i < 9; ++i) try_hint(i % 3 - 1, i / 3 - 1);
        // Several costs are taken before any is compared, so that a GPU waits for their pixels only once.
        constexpr int reach = 4;
        for (int y = -reach; !has_hints && y <= reach; ++y) {
            int costs[2 * reach + 1];
            UNROLL
            for (int x = -reach; x <= reach; ++x) costs[x + reach] = cost_of(x, y);
            UNROLL
            for (int x = -reach; x <= reach; ++x) consider(x, y, costs[x + reach]);
        }

        BlockMatch match{};
        constexpr int most_steps = 6;
        for (int step = 0; step < most_steps; ++step) {
            const int x = best_x, y = best_y, cost = best;
            const int west = cost_of(x - 1, y), east = cost_of(x + 1, y);
            const int north = cost_of(x, y - 1), south = cost_of(x, y + 1);
            consider(x - 1, y, west);
            consider(x + 1, y, east);
            consider(x, y - 1, north);
            consider(x, y + 1, south);
            if (best < cost) continue;
            if (x == -left || x == most_x || y == -top || y == most_y) break;
            // Sums of absolute differences form a V around their least.
            const int slope_x = greater(west, east) - cost, slope_y = greater(north, south) - cost;
            match.fine_x =
                static_cast<int8_t>((west - east) * BlockMatch::fine_steps / greater(2 * slope_x, 1));
            match.fine_y =
                static_cast<int8_t>((north - south) * BlockMatch::fine_steps / greater(2 * slope_y, 1));
            match.sharpness = static_cast<uint16_t>(lesser(slope_x, slope_y));
            break;
        }
        if (margin > 0 && still - best < lesser(margin, still * 5 / 8))
            return {.cost = static_cast<uint16_t>(still)};
        if (64 * best > (64 - inertia) * at_rest.cost) return at_rest;
        match.x = static_cast<int16_t>(best_x);
        match.y = static_cast<int16_t>(best_y);
        match.cost = static_cast<uint16_t>(best);
        return match;
    }
};

}  // namespace framelane
