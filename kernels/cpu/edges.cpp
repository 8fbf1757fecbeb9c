// Derivative filters, and Canny's detector.
#include <array>
#include <cmath>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/edges.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

template <EdgeFilter Filter>
void derive_row(const uint8_t* HWY_RESTRICT above, const uint8_t* HWY_RESTRICT here,
                const uint8_t* HWY_RESTRICT below, ptrdiff_t step, int length, uint8_t* HWY_RESTRICT out) {
    // Narrow types keep twice as many values in a vector.
    const auto gap = [](int a, int b) HWY_ATTR {
        const auto difference = static_cast<int16_t>(a - b);
        return greater(difference, static_cast<int16_t>(-difference));
    };
    for (ptrdiff_t x = 0; x < length; ++x) {
        const ptrdiff_t left = x - step, right = x + step;
        const int16_t dx =
            gap(above[right] + 2 * here[right] + below[right], above[left] + 2 * here[left] + below[left]);
        const int16_t dy =
            gap(below[left] + 2 * below[x] + below[right], above[left] + 2 * above[x] + above[right]);
        int16_t value = Filter == EdgeFilter::sobel_x ? dx : dy;
        if (Filter == EdgeFilter::laplacian)
            value = gap(above[x] + below[x] + here[left] + here[right], 4 * here[x]);
        if (Filter == EdgeFilter::sobel_magnitude)
            value = static_cast<int16_t>(
                (static_cast<int>(2 * std::sqrt(static_cast<float>(dx * dx + dy * dy))) + 1) >> 1);
        out[x] = static_cast<uint8_t>(lesser<int16_t>(value, 255));
    }
}

void derive_band(ConstPixels src, Pixels dst, EdgeFilter filter, int top, int bottom) {
    constexpr std::array by_filter{derive_row<EdgeFilter::sobel_magnitude>, derive_row<EdgeFilter::sobel_x>,
                                   derive_row<EdgeFilter::sobel_y>, derive_row<EdgeFilter::laplacian>};
    RowWindow window(src, 1, Border::reflect);
    for (int y = top; y < bottom; ++y) {
        window.move_to(y);
        by_filter[static_cast<int>(filter)](window.row(-1), window.row(0), window.row(1), src.channels,
                                            src.row_length(), dst.row(y));
    }
}

/// Strengths have a zero at either end.
struct GradientRow {
    explicit GradientRow(int width) : dx(width), dy(width), strengths(width + 2) {}

    std::vector<int16_t> dx, dy, strengths;
};

void find_gradients(const uint8_t* HWY_RESTRICT above, const uint8_t* HWY_RESTRICT here,
                    const uint8_t* HWY_RESTRICT below, int width, int16_t* HWY_RESTRICT dx,
                    int16_t* HWY_RESTRICT dy, int16_t* HWY_RESTRICT strengths) {
    for (int x = 0; x < width; ++x) {
        const int falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        dx[x] = static_cast<int16_t>(falling + rising + 2 * (here[x + 1] - here[x - 1]));
        dy[x] = static_cast<int16_t>(falling - rising + 2 * (below[x] - above[x]));
        strengths[x] = static_cast<int16_t>(magnitude(dx[x]) + magnitude(dy[x]));
    }
}

void mark_row(const std::array<GradientRow, 3>& rows, int width, int low, int high,
              uint8_t* HWY_RESTRICT marks) {
    constexpr int run = 64;
    const int16_t *dx = rows[1].dx.data(), *dy = rows[1].dy.data();
    const int16_t *above = &rows[0].strengths[1], *here = &rows[1].strengths[1],
                  *below = &rows[2].strengths[1];
    for (int left = 0; left < width; left += run) {
        const int right = std::min(left + run, width);
        int16_t strongest = 0;
        for (int x = left; x < right; ++x) strongest = greater(strongest, here[x]);
        if (strongest <= low) {
            std::fill(marks + left, marks + right, no_edge);
            continue;
        }
        for (int x = left; x < right; ++x)
            marks[x] = edge_mark(
                dx[x], dy[x],
                [=](int column, int row) HWY_ATTR -> int {
                    return (row < 0 ? above : row > 0 ? below : here)[x + column];
                },
                low, high);
    }
}

HWY_FLATTEN void mark_band(ConstPixels gray, Pixels marks, int low, int high, int top, int bottom) {
    const int width = gray.size.width;
    std::array rows{GradientRow(width), GradientRow(width), GradientRow(width)};
    RowWindow window(gray, 1, Border::replicate);
    for (int y = std::max(top - 1, 0); y <= bottom; ++y) {
        std::ranges::rotate(rows, rows.begin() + 1);
        if (y < gray.size.height) {
            window.move_to(y);
            find_gradients(window.row(-1), window.row(0), window.row(1), width, rows[2].dx.data(),
                           rows[2].dy.data(), &rows[2].strengths[1]);
        } else {
            std::ranges::fill(rows[2].strengths, 0);
        }
        if (y > top) mark_row(rows, width, low, high, marks.row(y - 1));
    }
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {
namespace {

struct Point {
    int x, y;
};

/// Calls `visit` for a pixel's neighbours within the picture, and for itself.
template <class Visit>
void around(Point centre, Size size, Visit visit) {
    for (int y = std::max(centre.y - 1, 0); y <= std::min(centre.y + 1, size.height - 1); ++y)
        for (int x = std::max(centre.x - 1, 0); x <= std::min(centre.x + 1, size.width - 1); ++x)
            visit(Point{x, y});
}

}  // namespace

HWY_EXPORT(derive_band);
HWY_EXPORT(mark_band);

void CpuBackend::edge_filter(ConstPixels src, Pixels dst, EdgeFilter filter) {
    for_each_band(src.size, 1, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(derive_band)(src, dst, filter, top, bottom);
    });
}

void CpuBackend::mark_edges(ConstPixels gray, Pixels marks, int low, int high) {
    for_each_band(gray.size, 2, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(mark_band)(gray, marks, low, high, top, bottom);
    });
}

void CpuBackend::trace_edges(Pixels marks) {
    std::vector<Point> pending;
    const auto strengthen = [&](Point point) {
        if (marks(point.x, point.y) != weak_edge) return;
        marks(point.x, point.y) = strong_edge;
        pending.push_back(point);
    };
    for (int y = 0; y < marks.size.height; ++y) {
        const uint8_t* row = marks.row(y);
        for (int x = 0; x < marks.size.width; ++x) {
            const auto* weak =
                static_cast<const uint8_t*>(std::memchr(row + x, weak_edge, marks.size.width - x));
            if (weak == nullptr) break;
            x = static_cast<int>(weak - row);
            around({x, y}, marks.size, [&](Point near) {
                if (marks(near.x, near.y) == strong_edge) strengthen({x, y});
            });
        }
    }
    while (!pending.empty()) {
        const Point point = pending.back();
        pending.pop_back();
        around(point, marks.size, strengthen);
    }
    transform(Threshold{{}, weak_edge, false}, marks, marks);
}

}  // namespace framelane::cpu
#endif
