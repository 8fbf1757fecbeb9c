// Hiding regions under a picture's own coarse cells.
#pragma once

#include <variant>

#include "kernels/ops/planes.hpp"
#include "kernels/ops/regions.hpp"

namespace framelane {

/// A Gaussian with a sigma of 0.8, for each of the planes. They are equally large.
template <class Sample>
struct SmoothCells {
    PlaneSet<const Sample> src;
    PlaneSet<Sample> dst;

    HOST_DEVICE static uint32_t tap(int distance) { return distance == 0 ? 128 : distance % 2 == 0 ? 6 : 58; }

    HOST_DEVICE void operator()(int x, int y) const {
        const Size size = src.at[0].size;
        UNROLL
        for (int plane = 0; plane < 3; ++plane) {
            if (!src.at[plane]) continue;
            uint32_t sum = 1 << 15;
            for (int down = -2; down <= 2; ++down)
                for (int across = -2; across <= 2; ++across)
                    sum += tap(across) * tap(down) *
                           src.at[plane](clamped(x + across, 0, size.width - 1),
                                         clamped(y + down, 0, size.height - 1), 0);
            dst.at[plane](x, y, 0) = static_cast<Sample>(sum >> 16);
        }
    }
};

/// Enlarges `coarse` onto the covered pixels of `dst`. Chroma goes wherever one of its pixels is covered.
template <class Sample>
struct PaintCover {
    PlaneSet<const Sample> coarse;  ///< Equally large planes. Without them, it paints `black`.
    PlaneSet<Sample> dst;
    Triple black;
    bool is_smooth;
    int64_t step_x, step_y;  ///< From one pixel to the next in `coarse`, with 32 bits of fraction.

    /// In 256ths of a sample of `coarse`, for the middle of that many pixels.
    HOST_DEVICE int position(int first, int pixels, int64_t step, int length) const {
        const int64_t middle = step * (2 * first + pixels) / 2;
        const int64_t place = is_smooth ? (middle >> 24) - 128 : middle >> 32 << 8;
        return clamped(static_cast<int>(place), 0, 256 * (length - 1));
    }

    HOST_DEVICE Sample level(ImageView<const Sample> plane, int x, int y, int width, int height) const {
        const int across = position(x, width, step_x, plane.size.width);
        const int down = position(y, height, step_y, plane.size.height);
        const auto in_row = [&](int row) -> uint32_t {
            return plane(across >> 8, row, 0) * (256 - (across & 255)) +
                   plane((across + 255) >> 8, row, 0) * (across & 255);
        };
        return static_cast<Sample>((in_row(down >> 8) * (256 - (down & 255)) +
                                    in_row((down + 255) >> 8) * (down & 255) + (1 << 15)) >>
                                   16);
    }

    template <class IsCovered>
    HOST_DEVICE void operator()(int column, int row, IsCovered is_covered) const {
        const bool is_black = !coarse.at[0];
        bool is_touched = false;
        dst.for_pixels_of(column, row, [&](int x, int y) {
            if (!is_covered(x, y)) return;
            is_touched = true;
            dst.at[0](x, y, 0) =
                is_black ? static_cast<Sample>(black.first) : level(coarse.at[0], x, y, 1, 1);
        });
        if (!is_touched || !dst.at[1]) return;
        UNROLL
        for (int plane = 1; plane < 3; ++plane)
            dst.at[plane](column, row, 0) =
                is_black ? static_cast<Sample>(black.second)
                         : level(coarse.at[plane], column << dst.shift_x, row << dst.shift_y,
                                 1 << dst.shift_x, 1 << dst.shift_y);
    }
};

using CoverOp = std::variant<PaintCover<uint8_t>, PaintCover<uint16_t>>;

}  // namespace framelane
