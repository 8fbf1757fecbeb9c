#include <cmath>
#include <random>

#include "kernels/covering.hpp"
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

TEST_P(Regions, HundredsOfBoxesAndEllipsesAreCoveredAndNothingElse) {
    constexpr Size size{301, 203};
    std::mt19937 random(1);
    const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
    std::vector<Region> regions{{{-40, 150, 130, 90}, true}, {{400, 0, 5, 5}}};
    while (regions.size() < 250)
        regions.push_back(
            {{between(-9, size.width), between(-9, size.height), between(1, 15), between(1, 15)},
             between(0, 1) == 1});
    for (const int channels : {1, 4}) {
        const HostImage before = noise(size, channels, 2);
        const Samples result = covered(backend(), {upload(backend(), before)},
                                       std::array{CoverLayer{{1, 1}, regions}}, Obscuring::fill);
        const HostImage after = download(backend(), std::get<Picture>(result.pixels));
        for (int i = 0; i < size.area(); ++i) {
            const int x = i % size.width, y = i / size.width;
            double nearest = 2;
            for (const Region& region : regions)
                nearest = std::min(nearest, distance_from_centre(region, x, y));
            if (std::abs(nearest - 1) < 1e-4) continue;
            for (int c = 0; c < std::min(channels, 3); ++c)
                ASSERT_EQ(after.at(x, y, c), nearest < 1 ? 0 : before.at(x, y, c)) << x << "," << y;
        }
    }
}

TEST_P(Regions, ABlurIsTheSmoothedCellsEnlarged) {
    constexpr Size size{120, 80}, grid{12, 8};
    const Picture picture = upload(backend(), scene(size, 4)),
                  mask = upload(backend(), HostImage(size, 1, 1));
    const Samples result =
        covered(backend(), {picture}, std::array{CoverLayer{grid, {}, mask}}, Obscuring::blur);
    const Picture smooth = filtered(backend(), resized(backend(), picture, grid),
                                    SeparableFilter::gaussian(0.8), Border::replicate);
    EXPECT_TRUE(images_near(download(backend(), std::get<Picture>(result.pixels)),
                            download(backend(), resized(backend(), smooth, size)), 2));
}

}  // namespace
}  // namespace framelane::test
