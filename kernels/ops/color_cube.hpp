// A three-dimensional colour table, with tetrahedral interpolation.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// A colour in 32nds of a level. It may lie beyond black or white, as only the result is clipped.
struct alignas(8) CubeNode {
    static constexpr int fraction_bits = 5;
    int16_t r, g, b, unused;
};

/// Where a level lies along one axis of the cube.
struct alignas(8) CubePlace {
    static constexpr int weight_bits = 14;
    int offset;  ///< Of the node below it, which is never the last, in nodes.
    int weight;  ///< Of the node above it.
};

/// Gives colours of 0 to 255 with `result_bits` of fraction.
struct CubeLookup {
    static constexpr int result_bits = CubePlace::weight_bits + CubeNode::fraction_bits;

    const CubePlace* places;  ///< `levels` each for red, green and blue.
    const CubeNode* nodes;    ///< Red changes fastest.
    int side, levels;

    HOST_DEVICE Triple operator()(Triple color) const {
        const CubePlace r = places[color.first], g = places[levels + color.second],
                        b = places[2 * levels + color.third];
        // The tetrahedron is the path from the darkest corner along the axes, the weightiest first.
        const int most = greater(r.weight, greater(g.weight, b.weight));
        const int least = lesser(r.weight, lesser(g.weight, b.weight));
        const int middle = r.weight + g.weight + b.weight - most - least;
        const int plane = side * side, diagonal = 1 + side + plane;
        const int first_step = r.weight == most ? 1 : g.weight == most ? side : plane;
        const int last_step = b.weight == least ? plane : g.weight == least ? side : 1;

        const CubeNode* corner = nodes + r.offset + g.offset + b.offset;
        const CubeNode path[] = {corner[0], corner[first_step], corner[diagonal - last_step],
                                 corner[diagonal]};
        const int weights[] = {(1 << CubePlace::weight_bits) - most, most - middle, middle - least, least};
        int red = 0, green = 0, blue = 0;
        UNROLL
        for (int i = 0; i < 4; ++i) {
            red += weights[i] * path[i].r;
            green += weights[i] * path[i].g;
            blue += weights[i] * path[i].b;
        }
        return {red, green, blue};
    }
};

struct ApplyCube {
    ImageView<const Rgba> src;
    ImageView<Rgba> dst;
    CubeLookup cube;  ///< For 256 levels.

    HOST_DEVICE void operator()(int x, int y) const {
        const Rgba pixel = src(x, y);
        const Triple sums = cube({pixel.r, pixel.g, pixel.b});
        const auto level = [](int sum) { return saturate(round_shift(sum, CubeLookup::result_bits)); };
        dst(x, y) = {level(sums.first), level(sums.second), level(sums.third), 255};
    }
};

}  // namespace framelane
