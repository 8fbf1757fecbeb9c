#include <gmock/gmock.h>

#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Moving);

constexpr Size moving_size{200, 120};

/// Gently textured ground, with a bright square of 40 pixels unless `square` is negative.
HostImage ground_with(int square, double gain = 1, double offset = 0) {
    return generate(moving_size, 1, [&](int x, int y, int /*c*/) {
        const bool is_square = square >= 0 && x >= square && x < square + 40 && y >= 40 && y < 80;
        return offset + gain * (is_square ? 200 : 80 + 25 * std::sin(x / 23.0) + 10 * std::cos(y / 11.0));
    });
}

double moving_pixels(Backend& backend, const std::string& chain, const std::vector<HostImage>& images) {
    return field<double>(run_frames(backend, parse_chain(chain), images).back(), "motion", "fraction") *
           static_cast<double>(moving_size.area());
}

TEST_P(Moving, AShiftOfExposureLeavesOnlyWhatMoves) {
    for (const auto& [gain, offset] : {std::pair{0.55, 0}, {1.0, 45}, {1.5, -10}}) {
        std::vector images(20, ground_with(-1));
        images.push_back(ground_with(60, gain, offset));
        EXPECT_NEAR(moving_pixels(backend(), "motion", images), 1600, 1) << gain;
        EXPECT_GT(moving_pixels(backend(), "motion=exposure=false", images), 10000) << gain;
    }
}

TEST_P(Moving, WhatStoodInTheFirstFramesLeavesNoGhost) {
    std::vector images(20, ground_with(60));
    images.resize(30, ground_with(-1));
    EXPECT_EQ(moving_pixels(backend(), "motion", images), 0);
    EXPECT_NEAR(moving_pixels(backend(), "motion=ghosts=false", images), 1600, 1);
}

TEST_P(Moving, WhatHasStoppedIsNoGhost) {
    std::vector images(20, ground_with(-1));
    images.resize(45, ground_with(60));
    EXPECT_NEAR(moving_pixels(backend(), "motion", images), 1600, 1);
}

TEST_P(Moving, BlobsAreBoxesInSourcePixels) {
    const Frame frame = run_chain(backend(), "resize=width=100,threshold=level=150,blobs", ground_with(60));
    EXPECT_EQ(frame.detections, (std::vector<Detection>{{{60, 40, 40, 40}, 1, "object"}}));
    EXPECT_THAT(run_chain(backend(), "threshold=level=150,blobs=min_area=1601", ground_with(60)).detections,
                testing::IsEmpty());
}

}  // namespace
}  // namespace framelane::test
