#include "pipeline/frame/mapping.hpp"

#include <gtest/gtest.h>

#include <random>

namespace framelane::test {
namespace {

TEST(Mappings, ABoxInATurnedAndCroppedPictureFindsItsPlaceInTheSource) {
    // A source of 100x60, turned clockwise: the picture's top left corner is the source's bottom left.
    const Mapping turned{.scale_x = 0, .scale_y = 0, .offset_y = 60, .shear_x = 1, .shear_y = -1};
    EXPECT_EQ(turned.to_source(box_of({60, 100})), box_of({100, 60}));
    EXPECT_EQ(turned.to_source(Box{0, 0, 10, 20}), (Box{0, 50, 20, 10}));
    EXPECT_EQ(turned.to_picture(Box{0, 50, 20, 10}), (Box{0, 0, 10, 20}));

    const Mapping halved = turned.showing({10, 20, 40, 60}, {20, 30});
    EXPECT_EQ(halved.to_source(box_of({20, 30})), (Box{20, 10, 60, 40}));
    EXPECT_EQ(halved.row_height(), 2);
}

TEST(Mappings, ThePictureAndTheSourceLeadBackToEachOther) {
    std::mt19937 random(1);
    const auto any = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    for (int round = 0; round < 200; ++round) {
        const Mapping map{any(1, 3), any(-3, -1), any(-99, 99), any(-99, 99), any(-0.9, 0.9), any(-0.9, 0.9)};
        const Point point{any(0, 500), any(0, 500)};
        const Point back = map.to_picture(map.to_source(point));
        EXPECT_NEAR(back.x, point.x, 1e-9);
        EXPECT_NEAR(back.y, point.y, 1e-9);
    }
}

}  // namespace
}  // namespace framelane::test
