#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "kernels/image.hpp"

namespace framelane {

struct Point {
    double x = 0, y = 0;

    bool operator==(const Point&) const = default;
};

/// Coordinates count pixel edges: the first pixel spans 0 to 1.
struct Box {
    double x = 0, y = 0, width = 0, height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    double area() const { return width * height; }
    bool contains(Point point) const {
        return point.x >= x && point.x <= right() && point.y >= y && point.y <= bottom();
    }
    bool operator==(const Box&) const = default;

    /// The whole pixels that it touches.
    Rect enclosing() const {
        const int left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
        return {left, top, static_cast<int>(std::ceil(right())) - left,
                static_cast<int>(std::ceil(bottom())) - top};
    }

    /// With `fraction` of its width and height added on each side.
    Box grown(double fraction) const {
        return {x - fraction * width, y - fraction * height, (1 + 2 * fraction) * width,
                (1 + 2 * fraction) * height};
    }
};

inline Box box_of(Size size) {
    return {0, 0, static_cast<double>(size.width), static_cast<double>(size.height)};
}

inline Box box_around(Point centre, double width, double height) {
    return {centre.x - width / 2, centre.y - height / 2, width, height};
}

/// Where a box of a picture of size `from` lies once that picture has the size `to`.
inline Box rescaled(const Box& box, Size from, Size to) {
    const double across = 1.0 * to.width / from.width;
    const double down = 1.0 * to.height / from.height;
    return {across * box.x, down * box.y, across * box.width, down * box.height};
}

/// `share` of the way from `a` to `b`.
inline Box mixed(const Box& a, const Box& b, double share) {
    const auto mix = [=](double from, double to) { return from + share * (to - from); };
    return {mix(a.x, b.x), mix(a.y, b.y), mix(a.width, b.width), mix(a.height, b.height)};
}

inline Box intersection(const Box& a, const Box& b) {
    const double x = std::max(a.x, b.x), y = std::max(a.y, b.y);
    return {x, y, std::max(std::min(a.right(), b.right()) - x, 0.0),
            std::max(std::min(a.bottom(), b.bottom()) - y, 0.0)};
}

/// The smallest box that holds both.
inline Box hull(const Box& a, const Box& b) {
    const double x = std::min(a.x, b.x), y = std::min(a.y, b.y);
    return {x, y, std::max(a.right(), b.right()) - x, std::max(a.bottom(), b.bottom()) - y};
}

inline double intersection_over_union(const Box& a, const Box& b) {
    const double shared = intersection(a, b).area();
    return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

struct ScoredBox {
    Box box;
    double score = 0;
};

struct Detection {
    Box box;  ///< In source pixels.
    double score = 0;
    std::string label;
    std::optional<int64_t> track;
    bool interpolated = false;  ///< It bridges a gap in its track.
    bool is_crowd = false;      ///< In labels: it holds many objects, which are not told apart.
    bool is_kept = false;       ///< A reviewer wants it to stay visible.
    bool is_faint = false;      ///< It is too weak for a track, but is reported steadily.

    /// What the user's own detector adds, such as a plate's text: the members of a JSON object, without its
    /// braces.
    std::string own_fields;

    bool operator==(const Detection&) const = default;
};

}  // namespace framelane
