// Covers overlap many times over, since each is held for several frames. So they are joined first.
#include <algorithm>
#include <ranges>

#include "kernels/cpu/cpu_backend.hpp"

namespace framelane::cpu {
namespace {

/// `marks` stands for one row of the picture.
void mark_row(const Region& region, int y, std::span<uint8_t> marks) {
    const Rect& bounds = region.bounds;
    if (y < bounds.y || y >= bounds.y + bounds.height) return;
    const auto half = std::views::iota(0, ceil_div(bounds.width, 2));
    const auto inset = static_cast<int>(
        std::ranges::partition_point(half, [&](int x) { return !region.holds(bounds.x + x, y); }) -
        half.begin());
    const int left = std::max(bounds.x + inset, 0);
    const int right = std::min(bounds.x + bounds.width - inset, static_cast<int>(marks.size()));
    if (left < right) std::fill(marks.begin() + left, marks.begin() + right, 1);
}

template <class Sample>
void paint_band(const PaintCover<Sample> op, std::span<const Region> regions, ConstPixels mask, int top,
                int bottom) {
    const Size size = op.dst.at[0].size;
    const int rows = 1 << op.dst.shift_y, shift = op.dst.shift_x;
    std::vector<uint8_t> memory(static_cast<size_t>(size.width) * rows);
    for (int row = top; row < bottom; ++row) {
        const int first = row * rows;
        int left = mask ? 0 : size.width, right = mask ? size.width : 0;
        for (const Region& region : regions) {
            if (region.bounds.y >= first + rows || region.bounds.y + region.bounds.height <= first) continue;
            left = std::min(left, std::max(region.bounds.x, 0));
            right = std::max(right, std::min(region.bounds.x + region.bounds.width, size.width));
        }
        if (left >= right) continue;
        std::ranges::fill(memory, 0);
        const Pixels marks{memory.data(), {size.width, rows}, size.width};
        for (int y = first; y < std::min(first + rows, size.height); ++y) {
            if (mask) std::copy_n(mask.row(y), size.width, marks.row(y - first));
            for (const Region& region : regions)
                mark_row(region, y, {marks.row(y - first), static_cast<size_t>(size.width)});
        }
        for (int column = left >> shift; column <= (right - 1) >> shift; ++column)
            op(column, row, [&](int x, int y) { return marks(x, y - first) != 0; });
    }
}

}  // namespace

void CpuBackend::paint_regions(const CoverOp& op, std::span<const Region> regions, ConstPixels mask) {
    std::visit(
        [&](const auto& paint) {
            for_each_band(paint.dst.cells(), 0,
                          [&](int top, int bottom) { paint_band(paint, regions, mask, top, bottom); });
        },
        op);
}

}  // namespace framelane::cpu
