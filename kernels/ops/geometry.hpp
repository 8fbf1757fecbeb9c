// Pixel operations that fill, turn and rescale pictures.
#pragma once

#include "kernels/border.hpp"
#include "kernels/image.hpp"

namespace framelane {

template <class Pixel>
struct Fill {
    ImageView<Pixel> dst;
    Pixel value;

    HOST_DEVICE void operator()(int x, int y) const { dst(x, y) = value; }
};

/// Any quarter turn or mirror image: first transpose, then flip.
struct Orientation {
    bool transpose = false, flip_x = false, flip_y = false;

    /// Clockwise, from 0 to 3.
    static Orientation of_quarters(int count) {
        return {count % 2 == 1, count == 1 || count == 2, count >= 2};
    }

    bool operator==(const Orientation&) const = default;
    Size turn(Size size) const { return transpose ? Size{size.height, size.width} : size; }
};

/// `src` may be one of several interleaved planes.
template <class Pixel>
struct Reorient {
    ImageView<const Pixel> src;
    ImageView<Pixel> dst;
    Orientation orientation;

    HOST_DEVICE void operator()(int x, int y) const { dst(x, y) = pixel_for(x, y); }

    HOST_DEVICE Pixel pixel_for(int x, int y) const {
        const int column = orientation.flip_x ? dst.size.width - 1 - x : x;
        const int row = orientation.flip_y ? dst.size.height - 1 - y : y;
        return orientation.transpose ? src(row, column, 0) : src(column, row, 0);
    }
};

/// One step up a Gaussian pyramid, as OpenCV's `pyrUp`: `dst` is twice `src`, or one pixel less.
struct PyramidUp {
    ConstPixels src;
    Pixels dst;

    struct Source {
        int index, weight;
    };
    HOST_DEVICE static Source source(int position, int tap, int length) {
        const int weight = position % 2 == 0 ? (tap == 0 ? 6 : 1) : (tap < 0 ? 0 : 4);
        return {lesser(magnitude(position / 2 + tap), length - 1), weight};
    }

    HOST_DEVICE void operator()(int x, int y) const {
        for (int channel = 0; channel < dst.channels; ++channel) {
            int sum = 0;
            UNROLL
            for (int i = 0; i < 9; ++i) {
                const Source column = source(x, i % 3 - 1, src.size.width);
                const Source row = source(y, i / 3 - 1, src.size.height);
                sum += column.weight * row.weight * src(column.index, row.index, channel);
            }
            dst(x, y, channel) = static_cast<uint8_t>(round_shift(sum, 6));
        }
    }
};

constexpr Size half_size(Size size) {
    return {(size.width + 1) / 2, (size.height + 1) / 2};
}

/// The source pixels behind one resized pixel, along one axis: the area it covers when shrinking, and its
/// two neighbours when enlarging. Weights are whole numbers that add up to `total_weight`.
struct Footprint {
    int first, last;
    int first_weight, middle_weight, last_weight;

    HOST_DEVICE static int total_weight(int from, int to) { return to <= from ? from : 2 * to; }

    HOST_DEVICE static Footprint of(int position, int from, int to) {
        if (to <= from) {
            const int start = position * from, end = start + from;
            const int first = start / to, last = (end - 1) / to;
            return {first, last, first == last ? from : (first + 1) * to - start, to, end - last * to};
        }
        const int centre = clamped((2 * position + 1) * from - to, 0, 2 * to * (from - 1));
        const int first = centre / (2 * to), beyond = centre % (2 * to);
        return {first, beyond == 0 ? first : first + 1, 2 * to - beyond, 0, beyond};
    }

    HOST_DEVICE int weight(int index) const {
        if (index == first) return first_weight;
        return index == last ? last_weight : middle_weight;
    }
};

/// Turns a sum weighted by two footprints into a level.
struct FootprintScale {
    double inverse;

    FootprintScale(Size from, Size to)
        : inverse(1.0 / Footprint::total_weight(from.width, to.width) /
                  Footprint::total_weight(from.height, to.height)) {}

    /// Doubling and halving round without an addition that one compiler might fuse and another not.
    HOST_DEVICE int operator()(int64_t sum) const {
        return (static_cast<int>(static_cast<double>(2 * sum) * inverse) + 1) / 2;
    }
};

/// Resizes a gray picture with no averaging, as OpenCV's INTER_LINEAR_EXACT does.
struct SampleBilinear {
    ConstPixels src;
    Pixels dst;
    int64_t step_x, step_y;  ///< With 32 bits of fraction.

    static SampleBilinear make(ConstPixels src, Pixels dst) {
        return {src, dst, (int64_t{src.size.width} << 32) / dst.size.width,
                (int64_t{src.size.height} << 32) / dst.size.height};
    }

    /// In 256ths of a pixel.
    HOST_DEVICE static int position(int i, int64_t step, int length) {
        const int64_t exact = (step * (2 * i + 1) - (int64_t{1} << 32)) / 2;
        return clamped(static_cast<int>((exact + (1 << 23)) >> 24), 0, 256 * (length - 1));
    }

    HOST_DEVICE void operator()(int x, int y) const {
        const int across = position(x, step_x, src.size.width), down = position(y, step_y, src.size.height);
        const auto in_row = [&](const uint8_t* row) {
            return row[across >> 8] * (256 - (across & 255)) + row[(across + 255) >> 8] * (across & 255);
        };
        dst(x, y) = static_cast<uint8_t>(round_shift(in_row(src.row(down >> 8)) * (256 - (down & 255)) +
                                                         in_row(src.row((down + 255) >> 8)) * (down & 255),
                                                     16));
    }
};

}  // namespace framelane
