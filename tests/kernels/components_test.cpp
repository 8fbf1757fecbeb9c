#include <gmock/gmock.h>

#include "tests/support/backends.hpp"
#include "tests/support/host_image.hpp"

namespace framelane::test {
namespace {

ON_EVERY_BACKEND(Components);

std::vector<Component> by_flooding(HostImage mask, int min_area) {
    std::vector<Component> all;
    for (int start = 0; start < mask.size.area(); ++start) {
        Component part{INT_MAX, INT_MAX};
        for (std::vector<std::pair<int, int>> open{{start % mask.size.width, start / mask.size.width}};
             !open.empty();) {
            const auto [x, y] = open.back();
            open.pop_back();
            if (x < 0 || y < 0 || x >= mask.size.width || y >= mask.size.height || mask.at(x, y) < 128)
                continue;
            mask.at(x, y) = 0;
            part = {std::min(part.top, y), std::min(part.left, x), std::max(part.bottom, y + 1),
                    std::max(part.right, x + 1), part.area + 1};
            for (int near = 0; near < 9; ++near) open.emplace_back(x + near % 3 - 1, y + near / 3 - 1);
        }
        if (part.area >= min_area) all.push_back(part);
    }
    std::ranges::sort(all);
    return all;
}

void expect_as_flooding(Backend& backend, const HostImage& mask, int min_area) {
    const GuardedImage image(backend, mask, 3);
    const auto parts = backend.array<Component>(most_components(mask.size, min_area), Memory::host);
    const auto count = backend.array<int>(1, Memory::host);
    backend.find_components(image.view(), min_area, parts.data(), count.data());
    backend.finish();
    ASSERT_LE(count[0], std::ssize(parts));
    std::vector found(parts.begin(), parts.begin() + count[0]);
    std::ranges::sort(found);
    EXPECT_TRUE(found == by_flooding(mask, min_area)) << mask.size << ", from " << min_area;
}

TEST_P(Components, AreThoseThatFloodingFinds) {
    for (const Size size : ragged_sizes)
        // Near a density of 0.4, parts wind the most.
        for (const int lift : {-100, -25, 0, 255}) {
            const HostImage random = noise(size);
            const HostImage mask =
                generate(size, 1, [&](int x, int y, int /*c*/) { return random.at(x, y) + lift; });
            for (const int min_area : {1, 5}) expect_as_flooding(backend(), mask, min_area);
        }
}

TEST_P(Components, TheMostAndTheLongestFit) {
    const Size size{257, 65};
    expect_as_flooding(
        backend(), generate(size, 1, [](int x, int y, int /*c*/) { return x % 2 + y % 2 == 0 ? 255 : 0; }),
        1);
    expect_as_flooding(backend(),
                       generate(size, 1,
                                [&](int x, int y, int /*c*/) {
                                    return x % 2 == 0 || y == (x % 4 == 1 ? size.height - 1 : 0) ? 255 : 0;
                                }),
                       1);
}

}  // namespace
}  // namespace framelane::test
