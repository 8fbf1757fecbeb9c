// Riders, plates, and vehicles that the detector misses or misnames.
#include "pipeline/detection/other_classes.hpp"
#include "tests/pipeline/tracking/scripted.hpp"
#include "tests/support/backends.hpp"

namespace framelane::test {
namespace {

class Road : public BackendTest {
protected:
    int64_t crossings(const Finds& finds, const std::string& count = "count") {
        const Frame last = run_finds(backend(), "track," + count, plain(60, {320, 180}), finds).back();
        return field<int64_t>(last, "count", "forward");
    }

    /// The detector has left these out for their class.
    Counts tracks_of_others(const std::vector<HostImage>& images, const Finds& others, bool keeps_cars = true,
                            const std::string& before = "") {
        Chain chain = parse_chain(before + "track=motion=true");
        chain.insert(chain.begin(),
                     scripted_stage("finds", {.order = true, .results = true}, [=](Step& step) {
                         step.annotations().attachments.set(
                             OtherClasses{others(static_cast<int>(step.source().index)), keeps_cars});
                     }));
        return reported(run_frames(backend(), chain, images));
    }
};
INSTANTIATE_TEST_SUITE_P(, Road, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

Detection rider(double left) {
    return {{left + 5, 50, 20, 45}, 0.9, "person"};
}
Detection cycle(double left, const char* label = "bicycle") {
    return {{left, 72, 35, 32}, 0.8, label};
}

TEST_P(Road, ACycleCountsOnceWithAllWhoRideIt) {
    const Finds cyclist = [](int frame) { return std::vector{rider(4 * frame), cycle(4 * frame)}; };
    EXPECT_EQ(crossings(cyclist), 1);
    EXPECT_EQ(crossings(cyclist, "count=classes=person"), 1);
    EXPECT_EQ(crossings(cyclist, "count=classes=bicycle"), 1);
    EXPECT_EQ(crossings([](int frame) {
                  return std::vector{rider(4 * frame + 9), rider(4 * frame - 7),
                                     cycle(4 * frame, "motorcycle")};
              }),
              1);
}

TEST_P(Road, WhoeverIsNotOnTheCycleCountsToo) {
    EXPECT_EQ(crossings([](int frame) { return std::vector{rider(4 * frame + 45), cycle(4 * frame)}; }), 2);
    // The cyclist overtakes a walker at the line.
    EXPECT_EQ(crossings([](int frame) {
                  return std::vector{rider(110 + frame), rider(4 * frame), cycle(4 * frame)};
              }),
              2);
}

TEST_P(Road, ACyclistWhoseCycleIsMissedBesideAParkedOneCountsOnce) {
    EXPECT_EQ(crossings([](int frame) {
                  std::vector found{rider(4 * frame), Detection{{130, 66, 55, 44}, 0.9, "bicycle"}};
                  if (frame < 24 || frame > 42) found.push_back(cycle(4 * frame - 7));
                  return found;
              }),
              1);
}

Box car_at(int frame) {
    return {20.0 + 3 * frame, 70, 48, 30};
}

/// A chequered car crosses the landscape, and the camera moves by `pan` pixels a frame.
std::vector<HostImage> drive(int pan = 0) {
    std::vector<HostImage> images;
    for (int frame = 0; frame < 80; ++frame) {
        HostImage& image = images.emplace_back(landscape(pan * frame, 1));
        const Rect car = car_at(frame).enclosing();
        for (int y = 0; y < car.height; ++y)
            for (int x = 0; x < car.width; ++x) image.at(car.x + x, car.y + y) = (x / 12 + y / 10) % 2 * 255;
    }
    return images;
}

TEST_P(Road, MotionCarriesACarOverTheLineThatTheDetectorHasLost) {
    const Finds early = [](int frame) {
        return std::vector(frame < 20 ? 1 : 0, Detection{car_at(frame), 1, "car"});
    };
    const auto frames = run_finds(backend(), "track=motion=true,count", drive(), early);
    EXPECT_EQ(field<int64_t>(frames.back(), "count", "forward"), 1);
    ASSERT_EQ(frames[60].detections.size(), 1);
    EXPECT_TRUE(frames[60].detections[0].interpolated);
    EXPECT_GT(intersection_over_union(frames[60].detections[0].box, car_at(60)), 0.7);

    EXPECT_EQ(reported(run_finds(backend(), "track", drive(), early)), (Counts{{"1 car", 20}}));
    EXPECT_EQ(reported(run_finds(backend(), "track=motion=true", drive(5), early)), (Counts{{"1 car", 20}}));
}

TEST_P(Road, ACellPhoneThatDrivesIsACar) {
    const auto called = [](const char* label) -> Finds {
        return [=](int frame) { return std::vector<Detection>{{car_at(frame), 1, label}}; };
    };
    const Counts tracks = tracks_of_others(drive(), called("cell phone"));
    ASSERT_EQ(tracks.size(), 1);
    EXPECT_GT(tracks.at("1 car"), 70);

    EXPECT_GT(tracks_of_others(drive(), called("train")).at("1 truck"), 70);

    EXPECT_EQ(
        tracks_of_others(drive(), called("cell phone"), true, "zone=keep=inside:polygon='0 0 20 0 20 20',"),
        Counts{});
    EXPECT_EQ(tracks_of_others(drive(), called("dog")), Counts{});
    EXPECT_EQ(tracks_of_others(drive(), called("truck")), Counts{});
    EXPECT_EQ(tracks_of_others(drive(), called("cell phone"), false), Counts{});
    EXPECT_EQ(tracks_of_others({80, landscape(0, 1)}, called("cell phone")), Counts{});
    EXPECT_EQ(tracks_of_others(drive(), [](int /*frame*/) { return std::vector<Detection>{}; }), Counts{});
}

TEST_P(Road, WithMotionACarThatLeapsFurtherThanItsLengthIsFollowed) {
    std::vector<SourcePointer> sources;
    for (int index = 0; index < 30; index += 5)
        sources.push_back(make_source(backend(), HostImage({320, 180}), index));
    const auto tracks_of = [&](const char* track) {
        Chain chain = parse_chain(track);
        chain.insert(chain.begin(), scripted_stage("finds", {.order = true, .results = true}, [](Step& step) {
                         step.annotations().detections = {{{225 * step.source().time, 60, 40, 30}, 1, "car"}};
                     }));
        return reported(run_sources(backend(), chain, sources));
    };
    EXPECT_EQ(tracks_of("track=motion=true"), (Counts{{"1 car", 6}}));
    EXPECT_EQ(tracks_of("track"), Counts{});
}

TEST_P(Road, AFollowedPlateIsCoveredBeforeAndAfterItsOnlyDetection) {
    // The camera jerks, and no vehicle is detected.
    const auto left = [](int frame) { return 4 * frame + frame % 3 * 5; };
    const auto plate = [&](int frame) { return Box{250.0 - left(frame), 80, 30, 12}; };
    std::vector<HostImage> images(40);
    for (int frame = 0; frame < std::ssize(images); ++frame) images[frame] = landscape(left(frame), 1);
    auto frames = run_finds(backend(), "track=follow=plate,redact=mode=fill:hold=0", images, [&](int frame) {
        return std::vector(frame == 12 ? 1 : 0, Detection{plate(frame), 1, "plate"});
    });
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
        HostImage hidden = download(backend(), frames[frame].picture(backend()));
        const Rect box = plate(frame).enclosing();
        EXPECT_TRUE(
            images_near(download(backend(), upload(backend(), hidden).crop(box)), HostImage(box.size())))
            << frame;
        const Box around = plate(frame).grown(0.5);
        for (int y = 0; y < hidden.size.height; ++y)
            for (int x = 0; x < hidden.size.width; ++x)
                if (around.contains({x + 0.5, y + 0.5})) hidden.at(x, y) = images[frame].at(x, y);
        EXPECT_TRUE(images_near(hidden, images[frame])) << frame;
    }
}

TEST_P(Road, AParkedPlateStaysCoveredAfterSomethingHasPassed) {
    // It is at the picture's edge, its last box is a little off, and a stray detection follows.
    const Box plate{140, 164, 40, 12};
    for (const bool is_passed : {false, true}) {
        std::vector<HostImage> images(200, landscape(0, 1));
        for (int y = 140; is_passed && y < 180; ++y) std::fill_n(&images[20].at(120, y), 80, 128);
        auto frames =
            run_finds(backend(), "track=follow=plate,redact=mode=fill:classes=plate", images, [&](int frame) {
                std::vector<Detection> found{{{60, 40, 200, 138}, 1, is_passed ? "car" : "train"}};
                if (frame < 6)
                    found.push_back(
                        {{plate.x + (frame == 5 ? 0.3 : 0), plate.y, plate.width, plate.height}, 1, "plate"});
                if (frame == 30) found.push_back({{70, 60, 30, 10}, 0.4, "plate"});
                return found;
            });
        EXPECT_TRUE(images_near(download(backend(), frames.back().picture(backend()).crop(plate.enclosing())),
                                HostImage({40, 12})))
            << is_passed;
    }
}

TEST_P(Road, APlateStaysCoveredForAsLongAsItsVehicleIsTracked) {
    // The car comes nearer, and its plate is detected in one frame only.
    const auto car = [](int frame) {
        return Box{20.0 + 2 * frame, 20.0 + frame / 2.0, 60.0 + frame, 40 + frame * 2 / 3.0};
    };
    const auto plate = [&](int frame) {
        const Box on = car(frame);
        return Box{on.x + 0.4 * on.width, on.y + 0.75 * on.height, 0.25 * on.width, 0.1 * on.height};
    };
    auto frames =
        run_finds(backend(), "track,redact=mode=fill:classes=plate", plain(70, {320, 180}), [&](int frame) {
            std::vector<Detection> found{{car(frame), 1, "car"}};
            if (frame == 12) found.push_back({plate(frame), 1, "plate"});
            return found;
        });
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
        const HostImage hidden = download(backend(), frames[frame].picture(backend()));
        const auto level_at = [&](double x, double y) {
            return hidden.at(static_cast<int>(x), static_cast<int>(y));
        };
        const Box box = plate(frame);
        EXPECT_EQ(level_at(box.x, box.y) + level_at(box.right(), box.bottom()), 0) << frame;
        EXPECT_EQ(level_at(car(frame).centre().x, car(frame).centre().y), 100) << frame;
    }
}

}  // namespace
}  // namespace framelane::test
