#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// A box's appearance: the mean colour of each of its bands, from top to bottom. Runs once per band and box.
struct DescribeAppearance {
    static constexpr int bands = 8, length = 3 * bands, samples_across = 6, samples_down = 4;
    /// A value is the sum of a band's samples.
    static constexpr int largest = 255 * samples_across * samples_down;

    ConstPixels picture;
    const Rect* boxes;
    uint32_t* appearances;

    HOST_DEVICE void operator()(int band, int index) const {
        const Rect box = boxes[index];
        uint32_t sums[3] = {};
        for (int i = 0; i < samples_across * samples_down; ++i) {
            // The middle half of a box is more likely to be the object.
            const int x =
                box.x + box.width * (2 * (i % samples_across) + 1 + samples_across) / (4 * samples_across);
            const int y = box.y + box.height * (2 * (band * samples_down + i / samples_across) + 1) /
                                      (2 * bands * samples_down);
            for (int c = 0; c < 3; ++c)
                sums[c] += picture(clamped(x, 0, picture.size.width - 1),
                                   clamped(y, 0, picture.size.height - 1), picture.channels == 1 ? 0 : c);
        }
        for (int c = 0; c < 3; ++c) appearances[index * length + 3 * band + c] = sums[c];
    }
};

}  // namespace framelane
