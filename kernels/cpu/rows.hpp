// Rows with their borders attached, so that inner loops need no special cases.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/border.hpp"
#include "kernels/image.hpp"

namespace framelane::cpu {

/// Bytes after a scratch row, so that whole vectors can run over its end.
constexpr int row_slack = 256;

/// Copies pixels `left` to `right - 1` of row `y`, any of which may lie outside the picture.
inline void read_row(ConstPixels src, int y, int left, int right, Border border, uint8_t* out) {
    const int channels = src.channels, width = src.size.width, row = border_index(y, src.size.height, border);
    if (row < 0) {
        std::fill_n(out, (right - left) * channels, 0);
        return;
    }
    const int first = std::clamp(0, left, right), end = std::clamp(width, first, right);
    if (first < end)
        std::copy_n(&src(first, row, 0), (end - first) * channels, out + (first - left) * channels);
    const auto fill_border = [&](int from, int to) {
        for (int x = from; x < to; ++x)
            for (int c = 0, column = border_index(x, width, border); c < channels; ++c)
                out[(x - left) * channels + c] = column < 0 ? 0 : src(column, row, c);
    };
    fill_border(left, first);
    fill_border(end, right);
}

/// The rows within `radius` of a centre row that moves down the picture.
class RowWindow {
public:
    RowWindow(ConstPixels src, int radius, Border border)
        : src_(src),
          radius_(radius),
          border_(border),
          stride_(round_up((src.size.width + 2 * radius) * src.channels + row_slack, 64)),
          bytes_(static_cast<size_t>(stride_) * (2 * radius + 1)) {}

    void move_to(int centre) {
        for (int y = std::max(centre - radius_, next_); y <= centre + radius_; ++y)
            read_row(src_, y, -radius_, src_.size.width + radius_, border_, &bytes_[offset_of(y)]);
        centre_ = centre;
        next_ = centre + radius_ + 1;
    }

    /// Pixel 0 of the row `dy` below the centre; `radius` pixels before it can be read too.
    const uint8_t* row(int dy) const { return &bytes_[offset_of(centre_ + dy) + radius_ * src_.channels]; }

private:
    int offset_of(int y) const { return (y + radius_) % (2 * radius_ + 1) * stride_; }

    ConstPixels src_;
    int radius_;
    Border border_;
    int stride_;
    std::vector<uint8_t> bytes_;
    int centre_ = 0, next_ = -radius_;
};

}  // namespace framelane::cpu
