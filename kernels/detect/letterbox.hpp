// From a picture to a network's input.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// How a network was shown its pictures in training.
struct PixelCoding {
    bool is_bgr = false;
    /// Each plane holds `level * scale + offset`.
    float scale[3] = {1, 1, 1}, offset[3] = {};
    int padding_level = 0;
    /// Whether shrinking averages over all pixels, as Pillow does, or reads only four, as OpenCV does.
    bool is_antialiased = false;
};

/// Scales a picture into a part of three planes of floats, and pads the rest. Runs once for each position.
class Letterbox {
public:
    Letterbox(ConstPixels src, const PixelCoding& coding, float* planes, Size size, Rect content)
        : src_(src),
          coding_(coding),
          planes_(planes),
          size_(size),
          content_(content),
          step_x_((int64_t{src.size.width} << step_bits) / content.width),
          step_y_((int64_t{src.size.height} << step_bits) / content.height) {}

    HOST_DEVICE void operator()(int x, int y) const {
        const int column = x - content_.x;
        const int row = y - content_.y;
        Levels levels{{coding_.padding_level, coding_.padding_level, coding_.padding_level}};
        if (column >= 0 && row >= 0 && column < content_.width && row < content_.height)
            levels = coding_.is_antialiased ? averaged(column, row) : interpolated(column, row);
        float* first = planes_ + int64_t{y} * size_.width + x;
        UNROLL
        for (int plane = 0; plane < 3; ++plane) {
            const int level = coding_.is_bgr ? levels.rgb[2 - plane] : levels.rgb[plane];
            first[plane * size_.area()] =
                static_cast<float>(level) * coding_.scale[plane] + coding_.offset[plane];
        }
    }

private:
    static constexpr int step_bits = 32, weight_bits = 11, whole_weight = 1 << weight_bits;

    struct Levels {
        int rgb[3];
    };

    /// Two neighbours, and the weight of the second.
    struct Taps {
        int first, second, weight;
    };

    /// The pixels from `begin` to `end` that lie under a triangle.
    struct Triangle {
        int begin, end;
        float centre, reach;

        HOST_DEVICE float weight(int at) const {
            const float distance = (static_cast<float>(at) + 0.5F - centre) / reach;
            return greater(1 - greater(distance, -distance), 0.0F);
        }
    };

    HOST_DEVICE static Taps taps_at(int at, int64_t step, int length) {
        const int64_t position = greater<int64_t>(at * step + (step - (int64_t{1} << step_bits)) / 2, 0);
        const int first = lesser(static_cast<int>(position >> step_bits), length - 1);
        return {first, lesser(first + 1, length - 1),
                round_shift(
                    static_cast<int>(position >> (step_bits - weight_bits - 1)) & (2 * whole_weight - 1), 1)};
    }

    HOST_DEVICE static Triangle triangle_at(int at, int length, int scaled_length) {
        const float step = static_cast<float>(length) / static_cast<float>(scaled_length);
        const float centre = (static_cast<float>(at) + 0.5F) * step;
        const float reach = greater(step, 1.0F);
        return {greater(static_cast<int>(centre - reach), 0),
                lesser(static_cast<int>(centre + reach) + 1, length), centre, reach};
    }

    HOST_DEVICE int channel_of(int colour) const { return src_.channels == 1 ? 0 : colour; }

    HOST_DEVICE Levels interpolated(int column, int row) const {
        const Taps x = taps_at(column, step_x_, src_.size.width);
        const Taps y = taps_at(row, step_y_, src_.size.height);
        Levels levels{};
        UNROLL
        for (int colour = 0; colour < 3; ++colour) {
            const int c = channel_of(colour);
            const int upper =
                src_(x.first, y.first, c) * (whole_weight - x.weight) + src_(x.second, y.first, c) * x.weight;
            const int lower = src_(x.first, y.second, c) * (whole_weight - x.weight) +
                              src_(x.second, y.second, c) * x.weight;
            // OpenCV drops these bits, and the networks' makers scale with it.
            levels.rgb[colour] = round_shift(
                ((upper >> 4) * (whole_weight - y.weight) >> 16) + ((lower >> 4) * y.weight >> 16), 2);
        }
        return levels;
    }

    template <class Read>
    HOST_DEVICE static Levels mean_under(const Triangle& triangle, Read levels_at) {
        float sums[3] = {};
        float total = 0;
        for (int at = triangle.begin; at < triangle.end; ++at) {
            const float weight = triangle.weight(at);
            const Levels levels = levels_at(at);
            total += weight;
            for (int colour = 0; colour < 3; ++colour)
                sums[colour] += weight * static_cast<float>(levels.rgb[colour]);
        }
        Levels mean{};
        for (int colour = 0; colour < 3; ++colour)
            mean.rgb[colour] = round_shift(static_cast<int>(2 * sums[colour] / total), 1);
        return mean;
    }

    /// Along each row first, and rounded in between, as in Pillow.
    HOST_DEVICE Levels averaged(int column, int row) const {
        const Triangle across = triangle_at(column, src_.size.width, content_.width);
        return mean_under(triangle_at(row, src_.size.height, content_.height), [&](int y) {
            return mean_under(across, [&](int x) {
                return Levels{
                    {src_(x, y, channel_of(0)), src_(x, y, channel_of(1)), src_(x, y, channel_of(2))}};
            });
        });
    }

    ConstPixels src_;
    PixelCoding coding_;
    float* planes_;
    Size size_;
    Rect content_;
    int64_t step_x_, step_y_;  // Source pixels for each of the content's, in fixed point.
};

}  // namespace framelane
