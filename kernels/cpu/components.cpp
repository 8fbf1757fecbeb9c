// Connected components, by a union-find over the runs of each row.
#include <algorithm>
#include <cstring>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/disjoint_sets.hpp"

namespace framelane::cpu {
namespace {

/// The first pixel from `x` on that is in the mask, or that is not. It passes over eight at a time.
int next_change(const uint8_t* row, int x, int width, bool is_in_run) {
    constexpr uint64_t top_bits = 0x8080808080808080;
    static_assert(least_mask_level == 0x80);
    for (uint64_t eight = 0; x + 8 <= width; x += 8) {
        std::memcpy(&eight, row + x, sizeof(eight));
        if ((eight & top_bits) != (is_in_run ? top_bits : 0)) break;
    }
    while (x < width && (row[x] >= least_mask_level) == is_in_run) ++x;
    return x;
}

/// In reading order.
std::vector<Component> runs_of(ConstPixels mask) {
    std::vector<Component> runs;
    const int width = mask.size.width;
    for (int y = 0; y < mask.size.height; ++y)
        for (int left = next_change(mask.row(y), 0, width, false); left < width;) {
            const int right = next_change(mask.row(y), left, width, true);
            runs.push_back({y, left, y + 1, right, right - left});
            left = next_change(mask.row(y), right, width, false);
        }
    return runs;
}

}  // namespace

void CpuBackend::find_components(ConstPixels mask, int min_area, Component* components, int* count) {
    std::vector<Component> runs = runs_of(mask);
    DisjointSets sets(runs.size());
    for (size_t i = 0, above = 0; i < runs.size(); ++i) {
        const Component& run = runs[i];
        while (std::pair(runs[above].bottom, runs[above].right) < std::pair(run.top, run.left)) ++above;
        for (size_t j = above; runs[j].bottom == run.top && runs[j].left <= run.right; ++j) sets.unite(j, i);
    }
    for (size_t i = 0; i < runs.size(); ++i) {
        if (sets.root(i) == i) continue;
        const Component& part = runs[i];
        Component& whole = runs[sets.root(i)];
        whole = {std::min(whole.top, part.top), std::min(whole.left, part.left),
                 std::max(whole.bottom, part.bottom), std::max(whole.right, part.right),
                 whole.area + part.area};
    }
    *count = 0;
    for (size_t i = 0; i < runs.size(); ++i)
        if (sets.root(i) == i && runs[i].area >= min_area) components[(*count)++] = runs[i];
}

}  // namespace framelane::cpu
