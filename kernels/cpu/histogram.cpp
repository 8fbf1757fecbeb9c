// Histograms, and the tables made from them. Counting does not vectorise, so there is one version.
#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/rows.hpp"

namespace framelane::cpu {
namespace {

/// Counts each byte of four separately. For colour these are the channels; for gray, it keeps runs of one
/// level from waiting on a single counter.
class Counter {
public:
    void add(const uint8_t* bytes, int length) {
        int x = 0;
        for (; x + 4 <= length; x += 4) {
            uint32_t word = 0;
            std::memcpy(&word, bytes + x, sizeof(word));
            UNROLL
            for (int i = 0; i < 4; ++i) ++counts_[i][word >> 8 * i & 255];
        }
        for (; x < length; ++x) ++counts_[0][bytes[x]];
    }

    uint32_t of_channel(int channel, int level) const { return counts_[channel][level]; }
    uint32_t of_gray(int level) const {
        return counts_[0][level] + counts_[1][level] + counts_[2][level] + counts_[3][level];
    }

private:
    uint32_t counts_[4][levels + 16] = {};  // Apart, so that they do not alias in the store buffer.
};

}  // namespace

void CpuBackend::histogram(ConstPixels src, uint32_t* counts) {
    const int bins = src.channels == 1 ? levels : 3 * levels;
    std::fill_n(counts, bins, 0);
    std::mutex mutex;
    for_each_band(src.size, 0, [&](int top, int bottom) {
        Counter counter;
        for (int y = top; y < bottom; ++y) counter.add(src.row(y), src.row_length());
        const std::lock_guard lock(mutex);
        for (int bin = 0; bin < bins; ++bin)
            counts[bin] +=
                src.channels == 1 ? counter.of_gray(bin) : counter.of_channel(bin / levels, bin % levels);
    });
}

void CpuBackend::equalization_table(const uint32_t* counts, uint8_t* table) {
    std::array<uint32_t, levels> up_to{};
    std::inclusive_scan(counts, counts + levels, up_to.begin());
    const uint32_t darkest = *std::find_if(counts, counts + levels - 1, std::identity{});
    for (int level = 0; level < levels; ++level)
        table[level] = equalized_level(level, up_to[level], darkest, up_to.back());
}

void CpuBackend::otsu_table(const uint32_t* counts, bool invert, int* level, uint8_t* table) {
    std::array<Population, levels> dark{};
    Population all{};
    for (int i = 0; i < levels; ++i) dark[i] = all = all + Population{counts[i], int64_t{i} * counts[i]};
    core::Located<double> best{0, 0};
    for (int i = 0; i < levels; ++i)
        best = core::Greatest{}(best, core::Located<double>{separation(dark[i], all), i});
    *level = best.index;
    for (int i = 0; i < levels; ++i) table[i] = Threshold{{}, best.index, invert}(static_cast<uint8_t>(i));
}

void CpuBackend::tile_tables(ConstPixels gray, TileGrid grid, uint8_t* tables) {
    for_each_task(grid.tiles * grid.tiles, [&](int tile) {
        const int left = tile % grid.tiles * grid.tile.width, top = tile / grid.tiles * grid.tile.height;
        std::vector<uint8_t> row(grid.tile.width);
        Counter counter;
        for (int y = top; y < top + grid.tile.height; ++y) {
            read_row(gray, y, left, left + grid.tile.width, Border::reflect, row.data());
            counter.add(row.data(), grid.tile.width);
        }
        uint32_t excess = 0, up_to = 0;
        for (int level = 0; level < levels; ++level)
            excess += std::max(counter.of_gray(level), grid.limit) - grid.limit;
        for (int level = 0; level < levels; ++level) {
            up_to += grid.redistribute(level, counter.of_gray(level), excess);
            tables[tile * levels + level] = scale_to_levels(up_to, static_cast<uint32_t>(grid.tile.area()));
        }
    });
}

}  // namespace framelane::cpu
