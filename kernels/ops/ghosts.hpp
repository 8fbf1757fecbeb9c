#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// A ghost is where something that the background holds has gone. Its outline is then in the background and
/// not in the frame, which tells it from something that has stopped. Pixels near that outline take the
/// frame's value, so a ghost melts from its edge inwards.
struct ClearGhosts {
    static constexpr int least_steady_frames = 5;
    ConstPixels luma, previous_luma, background, mask;
    ConstPixels was_steady;  ///< For how many frames each pixel of the mask has kept its value.
    Pixels steady;
    ImageView<int32_t> average;
    int threshold;

    HOST_DEVICE void operator()(int x, int y) const {
        const bool is_steady =
            mask(x, y) != 0 && 3 * magnitude(luma(x, y) - previous_luma(x, y)) <= threshold;
        const int frames = is_steady ? lesser(was_steady(x, y) + 1, least_steady_frames) : 0;
        steady(x, y) = static_cast<uint8_t>(frames);
        if (frames == least_steady_frames && is_ghost(x, y)) average(x, y) = luma(x, y) << 16;
    }

private:
    HOST_DEVICE bool is_ghost(int x, int y) const {
        int for_ghost = 0;
        int for_object = 0;
        for (int ring = 0, reach = 2 + luma.size.height / 360; ring < 3; ++ring, reach *= 3)
            for (int direction = 0; direction < 9; ++direction) {
                const int near_x = clamped(x + (direction % 3 - 1) * reach, 0, luma.size.width - 1);
                const int near_y = clamped(y + (direction / 3 - 1) * reach, 0, luma.size.height - 1);
                if (mask(near_x, near_y) != 0) continue;
                const int edge_now = magnitude(luma(x, y) - luma(near_x, near_y));
                const int edge_before = magnitude(background(x, y) - background(near_x, near_y));
                for_ghost += 2 * edge_now < edge_before ? 1 : 0;
                for_object += 2 * edge_before < edge_now ? 1 : 0;
            }
        return for_ghost >= 2 && for_ghost > 3 * for_object;
    }
};

}  // namespace framelane
