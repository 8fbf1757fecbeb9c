// From a picture to a network's input.
#pragma once

#include <utility>

#include "kernels/ops/geometry.hpp"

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

/// A picture, turned and scaled into a part of a network's input, with padding around it.
class Letterbox {
public:
    struct Planes {
        float at[3];
    };

    Letterbox(ConstPixels src, const PixelCoding& coding, Rect content, Orientation orientation = {})
        : size_(orientation.turn(src.size)),
          is_gray_(src.channels == 1),
          corner_(src.data),
          right_(orientation.transpose ? src.pitch : src.channels),
          down_(orientation.transpose ? src.channels : src.pitch),
          coding_(coding),
          content_(content),
          step_x_((int64_t{size_.width} << step_bits) / content.width),
          step_y_((int64_t{size_.height} << step_bits) / content.height) {
        if (orientation.flip_x) corner_ += (size_.width - 1) * std::exchange(right_, -right_);
        if (orientation.flip_y) corner_ += (size_.height - 1) * std::exchange(down_, -down_);
    }

    HOST_DEVICE Planes planes_at(int x, int y) const {
        const Levels levels = levels_at(x - content_.x, y - content_.y);
        Planes planes{};
        UNROLL
        for (int plane = 0; plane < 3; ++plane) {
            const int level = coding_.is_bgr ? levels.rgb[2 - plane] : levels.rgb[plane];
            planes.at[plane] = static_cast<float>(level) * coding_.scale[plane] + coding_.offset[plane];
        }
        return planes;
    }

    /// The pixels behind a row of the input if they are in colour and neither scaled nor turned, or else
    /// null.
    const uint32_t* plain_row(int y) const {
        const bool is_plain = right_ == 4 && !is_gray_ && content_.size() == size_;
        if (!is_plain || y < content_.y || y >= content_.y + content_.height) return nullptr;
        return reinterpret_cast<const uint32_t*>(corner_ + (y - content_.y) * down_);
    }
    const PixelCoding& coding() const { return coding_; }
    Rect content() const { return content_; }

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

    HOST_DEVICE Levels pixel(int x, int y) const {
        const uint8_t* at = corner_ + x * right_ + y * down_;
        if (is_gray_) return {{*at, *at, *at}};
        const uint32_t rgba = *reinterpret_cast<const uint32_t*>(at);
        return {
            {static_cast<uint8_t>(rgba), static_cast<uint8_t>(rgba >> 8), static_cast<uint8_t>(rgba >> 16)}};
    }

    HOST_DEVICE Levels levels_at(int column, int row) const {
        if (column < 0 || row < 0 || column >= content_.width || row >= content_.height)
            return {{coding_.padding_level, coding_.padding_level, coding_.padding_level}};
        if (content_.width == size_.width && content_.height == size_.height) return pixel(column, row);
        return coding_.is_antialiased ? averaged(column, row) : interpolated(column, row);
    }

    HOST_DEVICE Levels interpolated(int column, int row) const {
        const Taps x = taps_at(column, step_x_, size_.width);
        const Taps y = taps_at(row, step_y_, size_.height);
        const Levels corners[]{pixel(x.first, y.first), pixel(x.second, y.first), pixel(x.first, y.second),
                               pixel(x.second, y.second)};
        Levels levels{};
        UNROLL
        for (int colour = 0; colour < 3; ++colour) {
            const int upper =
                corners[0].rgb[colour] * (whole_weight - x.weight) + corners[1].rgb[colour] * x.weight;
            const int lower =
                corners[2].rgb[colour] * (whole_weight - x.weight) + corners[3].rgb[colour] * x.weight;
            // OpenCV drops these bits, and the networks' makers scale with it.
            levels.rgb[colour] = round_shift(
                ((upper >> 4) * (whole_weight - y.weight) >> 16) + ((lower >> 4) * y.weight >> 16), 2);
        }
        return levels;
    }

    template <class Read>
    HOST_DEVICE static Levels mean_under(const Triangle& triangle, Read read) {
        float sums[3] = {};
        float total = 0;
        for (int at = triangle.begin; at < triangle.end; ++at) {
            const float weight = triangle.weight(at);
            const Levels levels = read(at);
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
        const Triangle across = triangle_at(column, size_.width, content_.width);
        return mean_under(triangle_at(row, size_.height, content_.height),
                          [&](int y) { return mean_under(across, [&](int x) { return pixel(x, y); }); });
    }

    // These describe the turned picture: its top left pixel, and the bytes from a pixel to its neighbours.
    Size size_;
    bool is_gray_;
    const uint8_t* corner_;
    ptrdiff_t right_, down_;
    PixelCoding coding_;
    Rect content_;
    int64_t step_x_, step_y_;  // Source pixels for each of the content's, in fixed point.
};

/// Writes a letterbox as three planes of floats. Runs once for each position.
struct FillPlanes {
    Letterbox letterbox;
    float* planes;
    Size size;

    HOST_DEVICE void operator()(int x, int y) const {
        const Letterbox::Planes values = letterbox.planes_at(x, y);
        UNROLL
        for (int plane = 0; plane < 3; ++plane)
            planes[plane * size.area() + int64_t{y} * size.width + x] = values.at[plane];
    }
};

}  // namespace framelane
