// The stages that follow a detector, fed by `import`.
#include <fmt/format.h>

#include "pipeline/chain/preset.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(People);

/// A figure of 20x50 pixels in some frames.
struct Walker {
    std::function<double(int)> x;
    std::function<bool(int)> is_detected = [](int /*frame*/) { return true; };
    double y = 20, score = 1;
    int channel = 0;  ///< Of its colour.
};

std::vector<Frame> run_walkers(Backend& backend, const std::string& stages, int count,
                               const std::vector<Walker>& walkers) {
    std::string rows;
    std::vector<HostImage> frames(count, HostImage({200, 140}, 4, 100));
    for (int frame = 0; frame < count; ++frame)
        for (const Walker& walker : walkers) {
            if (!walker.is_detected(frame)) continue;
            rows += fmt::format("{},-1,{},{},20,50,{}\n", frame + 1, walker.x(frame), walker.y, walker.score);
            for (int i = 0; i < 20 * 50; ++i)
                frames[frame].at(static_cast<int>(walker.x(frame)) + i % 20,
                                 static_cast<int>(walker.y) + i / 20, walker.channel) = 255;
        }
    const Scratch folder;
    return run_frames(
        backend, parse_chain(fmt::format("import=file={},{}", folder.write("in.txt", rows).string(), stages)),
        frames);
}

/// A letter a frame: the id, `~` for an interpolated box, `.` for none and `+` for several.
std::string track_line(const std::vector<Frame>& frames) {
    std::string line;
    for (const Frame& frame : frames) {
        const auto& found = frame.detections;
        line += found.size() != 1       ? (found.empty() ? "." : "+")
                : found[0].interpolated ? "~"
                                        : std::to_string(found[0].track.value());
    }
    return line;
}

TEST_P(People, ATrackCountsFromItsFirstFrameAndOnlyShortGapsAreFilled) {
    const auto steady = [](int frame) { return 10.0 + 3 * frame; };
    const std::string seen = "..####...###......####..";
    const Walker walker{steady, [&](int frame) { return seen[frame] == '#'; }};
    const Walker blip{[](int /*frame*/) { return 170.0; },
                      [](int frame) { return frame == 3 || frame == 4; }};
    const auto frames = run_walkers(backend(), "track=gap=4", 24, {walker, blip});
    EXPECT_EQ(track_line(frames), "..1111~~~111......1111..");
    for (int frame = 2; frame < 12; ++frame)
        EXPECT_NEAR(frames[frame].detections.at(0).box.x, steady(frame), 1e-6);
    EXPECT_EQ(track_line(run_walkers(backend(), "track=gap=4:patience=0", 24, {walker})),
              "..1111~~~111......2222..");
    EXPECT_EQ(track_line(run_walkers(backend(), "track=start_score=2", 24, {walker})), std::string(24, '.'));
}

TEST_P(People, AStillIsTrackedAtOnce) {
    EXPECT_EQ(track_line(run_walkers(backend(), "track", 1, {{[](int /*frame*/) { return 5.0; }}})), "1");
}

TEST_P(People, ColourTellsApartTwoWhoMeetUnseenAndTurnBack) {
    const auto apart = [](int frame) { return 1.5 * std::abs(frame - 20); };
    const auto is_seen = [](int frame) { return std::abs(frame - 20) > 7; };
    const std::vector<Walker> walkers{{[&](int frame) { return 86 - apart(frame); }, is_seen},
                                      {[&](int frame) { return 94 + apart(frame); }, is_seen, 20, 0.9, 2}};
    const auto keeps_id = [&](const std::string& stage) {
        const auto frames = run_walkers(backend(), stage, 40, walkers);
        return frames[0].detections.at(0).track == frames[39].detections.at(0).track;
    };
    EXPECT_TRUE(keeps_id("track"));
    EXPECT_FALSE(keeps_id("track=appearance=0"));
}

TEST_P(People, CrossingsCountByDirectionButLoiteringAndPassingByDoNot) {
    const Walker there_and_back{[](int frame) { return 140.0 - 3 * std::abs(frame - 30); }};
    const Walker loiterer{[](int frame) { return frame % 2 == 0 ? 87.0 : 93.0; }};
    const Walker beyond_the_end{.x = [](int frame) { return 20.0 + 2 * frame; }, .y = 85};
    const std::string stages = "track=smooth=0,count=x1=100:y1=0:x2=100:y2=80";
    const auto frames = run_walkers(backend(), stages, 60, {there_and_back, beyond_the_end});
    EXPECT_EQ(field<int64_t>(frames[59], "count", "forward"), 1);
    EXPECT_EQ(field<int64_t>(frames[59], "count", "backward"), 1);
    const Record crossing{{"track", int64_t{1}}, {"direction", std::string("forward")}};
    EXPECT_TRUE(field<std::vector<Record>>(frames[16], "count", "crossings") == std::vector(1, crossing));
    const Frame last = run_walkers(backend(), stages, 60, {loiterer}).back();
    EXPECT_EQ(field<int64_t>(last, "count", "forward") + field<int64_t>(last, "count", "backward"), 0);
    EXPECT_THAT(error_of([&] { run_walkers(backend(), "count", 1, {loiterer}); }),
                testing::HasSubstr("put 'track' before"));
}

TEST_P(People, AConcaveZoneKeepsOrDropsAndReportsItsOccupancy) {
    const std::vector<Walker> walkers{{[](int /*frame*/) { return 10.0; }},
                                      {[](int /*frame*/) { return 90.0; }},
                                      {[](int /*frame*/) { return 170.0; }}};
    const std::string zone = "crop=x=50,zone=polygon='0 0 200 0 200 140 100 50 0 140'";
    const auto kept = [&](const std::string& more) {
        return run_walkers(backend(), zone + more, 1, walkers).at(0);
    };
    EXPECT_EQ(kept(":keep=inside").detections.size(), 2U);
    EXPECT_EQ(kept(":keep=outside").detections.at(0).box.x, 90);
    EXPECT_EQ(field<int64_t>(kept(":keep=all"), "zone", "occupancy"), 2);
    EXPECT_EQ(field<int64_t>(kept(":anchor=centre"), "zone", "occupancy"), 3);
}

TEST_P(People, RedactionNeverFlickersWithinATrackAndCanCoverMotion) {
    const Walker walker{[](int frame) { return 10.0 + 4 * frame; },
                        [](int frame) { return frame >= 2 && (frame < 8 || frame > 19); }};
    for (Frame& frame : run_walkers(backend(), "track,redact=mode=fill:hold=2", 30, {walker})) {
        const auto x = static_cast<int>(walker.x(static_cast<int>(frame.source().index)));
        EXPECT_EQ(download(backend(), frame.picture(backend())).at(x + 10, 45, 1), 0) << frame.source().index;
    }
    const Walker missed{.x = [](int /*frame*/) { return 50.0; },
                        .is_detected = [](int frame) { return frame == 20; },
                        .channel = 1};
    Frame last =
        run_walkers(backend(), "zone=keep=outside,redact=mode=fill:motion=true", 21, {missed}).back();
    const HostImage shown = download(backend(), last.picture(backend()));
    EXPECT_EQ(shown.at(48, 20, 1), 0);
    EXPECT_EQ(shown.at(150, 100, 1), 100);
}

TEST_P(People, RetuningAFrameRedoesWhatTheTrackerForesaw) {
    const std::vector<SourcePointer> sources = sample_frames(backend(), 8);
    const auto chain = [](double threshold, int confirm) {
        return parse_chain(fmt::format("hog=min_height=80:scale=1.2:threshold={},track=gap=2:confirm={}",
                                       threshold, confirm));
    };
    Engine engine(backend(), chain(0.5, 2), Details::keep);
    for (const SourcePointer& source : sources) engine.push(source);
    engine.pop(Wait::to_the_end);
    const Frame before = engine.pop(Wait::to_the_end).value();
    ASSERT_FALSE(before.detections.empty());
    engine.reconfigure(chain(100, 2), std::array{&before});
    const Frame without = engine.pop(Wait::to_the_end).value();
    EXPECT_TRUE(without.detections.empty());
    engine.reconfigure(chain(0.5, 2), std::array{&without});
    EXPECT_TRUE(engine.pop(Wait::to_the_end).value().detections == before.detections);
}

TEST_P(People, RedactionHoldsThroughGapsAndEitherSide) {
    const HostImage white({64, 48}, 4, 255);
    std::string hidden;
    for (Frame& frame :
         run_frames(backend(), after_detector({5, 6, 10, 19}, "redact=mode=fill:hold=2:padding=0.1,stats"),
                    std::vector(20, white))) {
        const bool is_hidden = field<int64_t>(frame, "stats", "min") == 0;
        hidden += is_hidden ? '#' : '.';
        const auto covered = [&](int x, int y, int /*c*/) {
            return is_hidden && x >= 18 && x < 42 && y >= 7 && y < 43 ? 0 : 255;
        };
        EXPECT_TRUE(
            images_near(download(backend(), frame.picture(backend())), generate(white.size, 4, covered)));
    }
    EXPECT_EQ(hidden, "...##########....###");
}

TEST_P(People, RedactionRemovesDetailAtAnyScaleOfThePicture) {
    for (const char* mode : {"blur", "pixelate"}) {
        const Chain chain = after_detector({0}, fmt::format("resize=scale=2,stats@before,redact=padding=0:"
                                                            "mode={},crop=x=20:y=10:width=20:height=30,stats",
                                                            mode));
        const Frame frame = run_frames(backend(), chain, {noise({64, 48})}).at(0);
        EXPECT_LT(field<double>(frame, "stats", "stddev"), field<double>(frame, "before", "stddev") / 2)
            << mode;
    }
}

TEST_P(People, MovingTheLineOverSomeoneIsNoCrossing) {
    const Scratch folder;
    std::string rows;
    for (int frame = 1; frame <= 6; ++frame)
        rows += fmt::format("{},7,{},10,20,30,1\n", frame, frame < 6 ? 90 : 150);
    const auto with_line_at = [&, file = folder.write("in.txt", rows).string()](int x) {
        return parse_chain(fmt::format("import=file={0},count=x1={1}:y1=0:x2={1}:y2=140", file, x));
    };
    Engine engine(backend(), with_line_at(50));
    std::string totals;
    int64_t index = 0;
    for (const int x : {50, 130, 50, 130, 130, 130}) {
        ASSERT_TRUE(engine.reconfigure(with_line_at(x)));
        engine.push(make_source(backend(), scene({200, 140}), index++));
        const Frame frame = engine.pop(Wait::to_the_end).value();
        totals += fmt::format("{}{} ", field<int64_t>(frame, "count", "forward"),
                              field<int64_t>(frame, "count", "backward"));
    }
    EXPECT_EQ(totals, "00 00 00 00 00 10 ");
}

TEST_P(People, RedactionHoldsNoFrameBackWithoutHoldOrMotion) {
    const auto frames_out = [&](std::string_view chain) {
        Engine engine(backend(), after_detector({0}, chain));
        engine.push(make_source(backend(), scene({64, 48})));
        return engine.pop(Wait::for_device).has_value();
    };
    EXPECT_TRUE(frames_out("redact=hold=0"));
    EXPECT_FALSE(frames_out("redact=hold=1"));
    EXPECT_FALSE(frames_out("redact=hold=0:motion=true"));
}

}  // namespace
}  // namespace framelane::test
