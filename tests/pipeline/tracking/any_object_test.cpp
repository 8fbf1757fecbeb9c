// Tracks, counts and covers for things other than a walker before a fixed camera.
#include <fmt/format.h>
#include <numbers>
#include "tests/pipeline/tracking/scripted.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(AnyObject);

TEST_P(AnyObject, AFlickeringLabelIsOneTrackWithTheLabelItHadMost) {
    const auto flickering = [&](const char* usual, const char* other, int period) {
        return reported(run_finds(backend(), "track", plain(60), [=](int frame) {
            return std::vector<Detection>{
                {{3.0 * frame, 0, 80, 60}, 1, frame / 2 % period == 0 ? other : usual}};
        }));
    };
    EXPECT_EQ(flickering("car", "truck", 3), (Counts{{"1 car", 60}}));
    EXPECT_EQ(flickering("dog", "cat", 4), (Counts{{"1 dog", 60}}));
    EXPECT_EQ(flickering("car", "truck", 2).size(), 1);
}

TEST_P(AnyObject, AFaceAndItsPersonStayTwoEvenInACloseUp) {
    const auto frames = run_finds(backend(), "track", plain(20), [](int frame) {
        return std::vector<Detection>{
            {{0, 0, 100, frame < 10 ? 100.0 : 110.0}, 1, frame < 10 ? "face" : "person"}};
    });
    EXPECT_EQ(reported(frames), (Counts{{"1 face", 10}, {"2 person", 10}}));
}

TEST_P(AnyObject, CarsThatMoveHalfTheirLengthAFrameAreFollowed) {
    // Two follow each other closely, and one comes the other way in the next lane.
    const auto frames = run_finds(backend(), "track", plain(20), [](int frame) {
        return std::vector<Detection>{{{40.0 * frame, 0, 80, 40}, 1, "car"},
                                      {{40.0 * frame - 130, 0, 80, 40}, 1, "car"},
                                      {{700 - 45.0 * frame, 50, 80, 40}, 1, "car"}};
    });
    EXPECT_EQ(reported(frames), (Counts{{"1 car", 20}, {"2 car", 20}, {"3 car", 20}}));
}

TEST_P(AnyObject, AJerkOfTheCameraSwapsNobody) {
    // Each lands where its neighbour was.
    const auto left = [](int frame) { return frame < 10 ? 0 : 40; };
    std::vector<HostImage> images(20);
    for (int frame = 0; frame < 20; ++frame) images[frame] = landscape(left(frame), 1);
    const auto frames = run_finds(backend(), "track=appearance=0:smooth=0", images, [&](int frame) {
        return std::vector<Detection>{{{100.0 - left(frame), 60, 20, 50}, 1, "a"},
                                      {{140.0 - left(frame), 60, 20, 50}, 1, "a"}};
    });
    EXPECT_EQ(reported(frames), (Counts{{"1 a", 20}, {"2 a", 20}}));
}

TEST_P(AnyObject, ACutEndsEveryTrackAndAChangeOfExposureNone) {
    const auto with_second_half = [&](const HostImage& later) {
        std::vector<HostImage> images(10, landscape(0, 1));
        images.resize(20, later);
        return reported(run_finds(backend(), "track=appearance=0", images, [](int /*frame*/) {
            return std::vector<Detection>{{{100, 60, 20, 50}, 1, "a"}};
        }));
    };
    EXPECT_EQ(with_second_half(landscape(0, 2)), (Counts{{"1 a", 10}, {"2 a", 10}}));
    HostImage darker = landscape(0, 1);
    for (uint8_t& level : darker.bytes) level /= 3;
    EXPECT_EQ(with_second_half(darker), (Counts{{"1 a", 20}}));
}

TEST_P(AnyObject, AStageWithClassesActsOnThoseAlone) {
    const Finds two = [](int frame) {
        return std::vector<Detection>{{{5.0 * frame, 0, 10, 10}, 1, "car", 1},
                                      {{5.0 * frame, 30, 10, 10}, 1, "traffic light", 2}};
    };
    const auto last = [&](const std::string& stages) {
        return run_finds(backend(), stages, plain(10), two).back();
    };
    EXPECT_EQ(field<int64_t>(last("count"), "count", "forward"), 2);
    EXPECT_EQ(field<int64_t>(last("count=classes='bus Traffic_Light'"), "count", "forward"), 1);

    const Frame zoned = last("zone=classes=car:keep=outside");
    EXPECT_EQ(field<int64_t>(zoned, "zone", "occupancy"), 1);
    EXPECT_EQ(reported({zoned}), (Counts{{"2 traffic light", 1}}));

    const HostImage hidden =
        download(backend(), last("redact=mode=fill:classes='traffic light,'").picture(backend()));
    EXPECT_EQ(hidden.at(50, 5), 100);
    EXPECT_EQ(hidden.at(50, 35), 0);
}

TEST_P(AnyObject, AnEllipseCoversAllOfItsBoxAndLittleElse) {
    for (const Box& box : {Box{20, 12, 20, 24}, Box{-8, 40, 20, 24}}) {
        Frame frame =
            run_finds(backend(), "redact=mode=fill:shape=ellipse:padding=0", plain(1), [=](int /*frame*/) {
                return std::vector<Detection>{{box, 1, "face"}};
            }).at(0);
        const HostImage hidden = download(backend(), frame.picture(backend()));
        for (int y = 0; y < 48; ++y)
            for (int x = 0; x < 64; ++x) {
                // The box's corners are at 1.
                const double radius =
                    std::numbers::sqrt2 * std::hypot((x + 0.5 - box.centre().x) / box.width,
                                                     (y + 0.5 - box.centre().y) / box.height);
                EXPECT_TRUE(radius <= 1 ? hidden.at(x, y) == 0 : radius < 1.1 || hidden.at(x, y) == 100)
                    << x << "," << y;
            }
    }
}

TEST(RedactionWarns, OfAMisspeltClassAndOfTheOldPreset) {
    const Scratch folder;
    folder.write("b.csv", "frame,x,y,width,height,label\n0,1,1,20,20,person\n0,50,1,20,20,face\n");
    EXPECT_THAT(
        shell(
            folder,
            "framelane process $SAMPLE -q --frames 1 -p \"import=file=b.csv,redact=classes='person faces'\"")
            .err,
        testing::HasSubstr(
            "error: redact cannot hide 'faces', which no detector before it finds; did you mean 'face'?"));
    EXPECT_THAT(shell(folder, "framelane process $SAMPLE -q --frames 1 --preset redact").err,
                testing::HasSubstr("hide-people"));
}

}  // namespace
}  // namespace framelane::test
