// Boosted cascades of local binary patterns (Liao et al., 2007), searched as OpenCV's CascadeClassifier does.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/memory.hpp"

namespace framelane {

struct CascadeStump {
    Rect cell;             ///< The first of 3x3, within the window.
    uint32_t patterns[8];  ///< A bit for each pattern that takes `if_listed`.
    float if_listed, otherwise;
};

struct CascadeStage {
    int end;  ///< Of its stumps.
    float threshold;
};

struct CascadeModel {
    Size window;
    std::vector<CascadeStage> stages;
    std::vector<CascadeStump> stumps;
};

/// All levels lie side by side on one sheet, so that they share an integral image.
struct CascadeLevel {
    int first_window;
    Rect on_sheet;
    Size windows;
    int stride;
    float scale;
};

/// Hits that are linked by similarity. Positions are sums over them, in the picture's pixels.
struct CascadeCluster {
    int count, x, y, width, height;

    auto operator<=>(const CascadeCluster&) const = default;
};

/// A cascade and a picture in a backend's memory, with the steps that both backends take alike.
struct CascadeSearch {
    static constexpr int max_hits = 32768;

    ImageView<const uint32_t> sums;  ///< Of the sheet.
    const CascadeLevel* levels;
    const CascadeStage* stages;
    const CascadeStump* stumps;
    int level_count, stage_count, windows;
    Size window;
    bool groups;

    HOST_DEVICE bool is_listed(const CascadeStump& stump, int left, int top) const {
        uint32_t corners[4][4];
        UNROLL
        for (int i = 0; i < 16; ++i)
            corners[i / 4][i % 4] = sums(left + stump.cell.x + i % 4 * stump.cell.width - 1,
                                         top + stump.cell.y + i / 4 * stump.cell.height - 1);
        // A lambda that reads `corners` would crash the compiler of CUDA 12.4.
        uint32_t cells[3][3];
        UNROLL
        for (int i = 0; i < 9; ++i) {
            const int x = i % 3, y = i / 3;
            cells[y][x] = corners[y][x] - corners[y][x + 1] - corners[y + 1][x] + corners[y + 1][x + 1];
        }
        constexpr int around[8][2] = {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}};
        unsigned pattern = 0;
        UNROLL
        for (const auto& place : around)
            pattern = 2 * pattern + (cells[place[1]][place[0]] >= cells[1][1] ? 1 : 0);
        return (stump.patterns[pattern / 32] >> pattern % 32 & 1) != 0;
    }

    /// How many of the first `most` stages a level's window passes.
    HOST_DEVICE int stages_passed(const CascadeLevel& level, int x, int y, int most) const {
        const int left = level.on_sheet.x + x * level.stride, top = level.on_sheet.y + y * level.stride;
        for (int stage = 0, i = 0; stage < most; ++stage) {
            double total = 0;
            for (; i < stages[stage].end; ++i)
                total += is_listed(stumps[i], left, top) ? stumps[i].if_listed : stumps[i].otherwise;
            if (total < stages[stage].threshold) return stage;
        }
        return most;
    }

    HOST_DEVICE Rect in_picture(const CascadeLevel& level, int x, int y) const {
        const auto scaled = [&](int length) {
            return static_cast<int>(rintf(static_cast<float>(length) * level.scale));
        };
        return {scaled(x * level.stride), scaled(y * level.stride), scaled(window.width),
                scaled(window.height)};
    }

    HOST_DEVICE static bool are_similar(Rect a, Rect b) {
        const int farthest = greater(
            greater(magnitude(a.x - b.x), magnitude(a.y - b.y)),
            greater(magnitude(a.x + a.width - b.x - b.width), magnitude(a.y + a.height - b.y - b.height)));
        return 10 * farthest <= lesser(a.width, b.width) + lesser(a.height, b.height);
    }
};

/// In host memory. The clusters are in no order, and incomplete if there were more than `max_hits`.
struct CascadeResult {
    struct Counts {
        int hits, clusters;
    };

    Array<CascadeCluster> clusters;
    Array<Counts> counts;
};

class Backend;

/// A cascade made ready for one size of picture on one backend.
class CascadeScanner {
public:
    /// A level is the picture divided by a scale. Without `groups`, each hit is a cluster of its own. Throws
    /// `Error` if the levels are too large.
    CascadeScanner(Backend& backend, const CascadeModel& model, Size picture, std::span<const float> scales,
                   bool groups);

    /// Enqueues the work.
    CascadeResult scan(Backend& backend, ConstPixels gray) const;
    int64_t windows() const { return search_.windows; }

private:
    std::vector<CascadeLevel> levels_;
    Size sheet_;
    Array<CascadeLevel> device_levels_;
    Array<CascadeStage> stages_;
    Array<CascadeStump> stumps_;
    CascadeSearch search_{};
};

}  // namespace framelane
