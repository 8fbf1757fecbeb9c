#include <cmath>
#include <random>

#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Regions);

/// 1 on the outline.
double distance_from_centre(const Region& region, int x, int y) {
    const auto& [left, top, width, height] = region.bounds;
    const double across = 2 * (x + 0.5 - left) / width - 1, down = 2 * (y + 0.5 - top) / height - 1;
    return region.is_ellipse ? std::hypot(across, down) : std::max(std::abs(across), std::abs(down));
}

TEST_P(Regions, HundredsOfBoxesAndEllipsesAreCopiedAndNothingElse) {
    constexpr Size size{301, 203};
    std::mt19937 random(1);
    const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
    std::vector<Region> regions{{{-40, 150, 130, 90}, true}, {{400, 0, 5, 5}}};
    while (regions.size() < 250)
        regions.push_back(
            {{between(-9, size.width), between(-9, size.height), between(1, 15), between(1, 15)},
             between(0, 1) == 1});
    for (const int channels : {1, 4}) {
        const HostImage src = noise(size, channels, 1), before = noise(size, channels, 2);
        const Picture dst = upload(backend(), before);
        backend().copy_regions(upload(backend(), src), dst, regions);
        const HostImage after = download(backend(), dst);
        for (int i = 0; i < size.area(); ++i) {
            const int x = i % size.width, y = i / size.width;
            double nearest = 2;
            for (const Region& region : regions)
                nearest = std::min(nearest, distance_from_centre(region, x, y));
            if (std::abs(nearest - 1) < 1e-4) continue;
            for (int c = 0; c < channels; ++c)
                ASSERT_EQ(after.at(x, y, c), (nearest < 1 ? src : before).at(x, y, c)) << x << "," << y;
        }
    }
}

}  // namespace
}  // namespace framelane::test
