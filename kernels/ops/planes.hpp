// A picture's components as separate views, so that one operation serves every layout.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// Luma and chroma, or red, green and blue. Gray has only the first. Where samples are interleaved, the views
/// overlap, and their `channels` is the step from one pixel to the next.
template <class Sample>
struct PlaneSet {
    ImageView<Sample> at[3];
    int shift_x = 0, shift_y = 0;  ///< The subsampling of the last two, as powers of two.

    HOST_DEVICE int count() const { return at[1] ? 3 : 1; }
    /// A cell is the pixels that share their chroma.
    Size cells() const { return at[count() - 1].size; }
    PlaneSet<const Sample> to_read() const { return {{at[0], at[1], at[2]}, shift_x, shift_y}; }

    /// Calls `visit(x, y)` for each pixel of a cell. One that overhangs the picture repeats its last pixels.
    template <class Visit>
    HOST_DEVICE void for_pixels_of(int column, int row, Visit visit) const {
        for (int y = row << shift_y; y < (row + 1) << shift_y; ++y)
            for (int x = column << shift_x; x < (column + 1) << shift_x; ++x)
                visit(lesser(x, at[0].size.width - 1), lesser(y, at[0].size.height - 1));
    }
};

/// An operation for each plane, each over its own `dst`. To a GPU, a launch costs as much as a small plane's
/// work, so they share one. The first is the largest.
template <class Op>
struct OnPlanes {
    Op at[3];
    int count;
};

/// Makes a plain plane of part of one that may be interleaved, subsampled, or kept in its highest bits.
template <class Sample>
struct UnpackPlane {
    ImageView<const Sample> src;
    ImageView<Sample> dst;
    int left = 0, top = 0;         ///< Where `dst` begins, in its own samples.
    int shift_x = 0, shift_y = 0;  ///< How much coarser `src` is.
    int unused_bits = 0;

    HOST_DEVICE auto row(int y) const {
        return [in = src.row((top + y) >> shift_y), out = dst.row(y), first = left, shift = shift_x,
                step = src.channels, unused = unused_bits](int x) {
            out[x] = static_cast<Sample>(in[((first + x) >> shift) * step] >> unused);
        };
    }
};

}  // namespace framelane
