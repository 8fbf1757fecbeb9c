// Derivative filters, and the hysteresis of Canny's detector.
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

void CpuBackend::edge_filter(ConstPixels src, Pixels dst, EdgeFilter filter) {
    for_each_band(src.size, 1, [&](int top, int bottom) {
        HWY_DYNAMIC_DISPATCH(derive_band)(src, dst, filter, top, bottom);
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
