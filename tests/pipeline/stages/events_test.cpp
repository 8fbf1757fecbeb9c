#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernels/devices.hpp"
#include "pipeline/chain/preset.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using Feet = std::function<std::vector<double>(int frame)>;

/// Gives figures of 20x40 at those x, with ids by their order, and none where x is negative.
Chain after_figures(const Feet& feet, const std::string& rest) {
    Chain chain = parse_chain(rest);
    chain.insert(chain.begin(), scripted_stage("figures", {.results = true}, [feet](Step& step) {
                     int64_t id = 0;
                     for (const double x : feet(static_cast<int>(step.source().index)))
                         if (++id; x >= 0)
                             step.annotations().detections.push_back({{x - 10, 10, 20, 40}, 1, "person", id});
                 }));
    return chain;
}

/// The zone is the right of x = 100, and there are 25 frames a second.
std::vector<std::string> zone_events(const std::string& settings, int frames, const Feet& feet) {
    constexpr std::array names{"crossing", "enter", "leave", "crowded", "cleared", "loitering"};
    std::vector<std::string> told;
    const Chain chain = after_figures(feet, "zone=polygon='100 0 200 0 200 60 100 60'" + settings);
    for (const Frame& frame :
         run_frames(*open_cpu_backend(1), chain, std::vector(frames, HostImage({200, 60}))))
        for (const SceneEvent& event : frame.events)
            told.push_back(fmt::format("{} {}{}", event.frame, names.at(static_cast<size_t>(event.type)),
                                       event.seconds ? fmt::format(" {:.2f}", *event.seconds) : ""));
    return told;
}

TEST(ZoneEvents, AStayRunsFromTheFirstFrameInsideToTheLast) {
    const auto walk = [](int frame) { return std::vector{frame >= 5 && frame < 55 ? 150.0 : 50}; };
    EXPECT_THAT(zone_events(":loiter=1", 60, walk),
                ElementsAre("5 enter", "30 loitering 1.04", "55 leave 2.00"));
    EXPECT_THAT(zone_events(":loiter=2", 60, walk), ElementsAre("5 enter", "55 leave 2.00"));
}

TEST(ZoneEvents, JitterAtTheBorderAndBlinkingMakeNone) {
    EXPECT_THAT(
        zone_events("", 80, [](int frame) { return std::vector{frame % 2 == 0 && frame < 41 ? 101.0 : 98}; }),
        ElementsAre("0 enter", "66 leave 1.64"));
    EXPECT_THAT(
        zone_events("", 310, [](int frame) { return std::vector{frame < 10 || frame == 49 ? 150.0 : -1}; }),
        ElementsAre("0 enter", "300 leave 2.00"));
}

TEST(ZoneEvents, WhatStandsStillIsTheSameStayAfterSomeSecondsUnseen) {
    // The second figure is the first under a new id.
    const auto missed_until = [](int back) {
        return [back](int frame) {
            return std::vector{frame < 50 ? 150.0 : -1, frame >= back && frame < back + 25 ? 151.0
                                                        : frame >= back                    ? 50
                                                                                           : -1};
        };
    };
    EXPECT_THAT(zone_events("", 300, missed_until(250)), ElementsAre("0 enter", "275 leave 11.00"));
    EXPECT_THAT(zone_events("", 340, missed_until(310)),
                ElementsAre("0 enter", "300 leave 2.00", "310 enter", "335 leave 1.00"));
    const auto walks_off = [](int frame) { return std::vector{frame < 50 ? 110.0 + frame : -1}; };
    EXPECT_THAT(zone_events("", 140, walks_off), ElementsAre("0 enter", "125 leave 2.00"));
}

TEST(ZoneEvents, TheOccupancyIsThoseWhoHaveEnteredAndNotLeft) {
    const auto blinking = [](int frame) {
        return std::vector{frame % 8 < 6 ? 150.0 : -1, frame < 30 ? 120.0 : 20};
    };
    const Chain chain = after_figures(blinking, "zone=polygon='100 0 200 0 200 60 100 60'");
    for (const Frame& frame : run_frames(*open_cpu_backend(1), chain, std::vector(60, HostImage({200, 60}))))
        EXPECT_EQ(field<int64_t>(frame, "zone", "occupancy"), frame.source().index < 30 ? 2 : 1);
}

TEST(Shapes, OneThatCouldNeverCountIsAnError) {
    const auto error_with = [](const std::string& stage) {
        return error_of([&] { run_chain(*open_cpu_backend(1), stage, HostImage({200, 60})); });
    };
    for (const char* stage :
         {"count=x1=300:x2=300:y2=60", "count=x1=190:y1=-50:x2=290:y2=50", "zone=polygon='0 70 99 70 99 99'"})
        EXPECT_THAT(error_with(stage), testing::HasSubstr("lies outside the picture of 200x60")) << stage;
    for (const char* stage : {"count=x1=0.5:x2=0.5:y2=1", "zone=polygon='0 0 1 0 1 0.5'"})
        EXPECT_THAT(error_with(stage), testing::HasSubstr("in fractions of the picture")) << stage;
    for (const char* stage : {"count=x1=-9:y1=30:x2=999:y2=30", "zone=polygon='-9 -9 999 -9 999 999 -9 999'"})
        EXPECT_EQ(error_with(stage), "no error") << stage;
}

TEST(Shapes, FollowTheInputsSizeAndReachTheEdgeFromTheLastRow) {
    const auto backend = open_cpu_backend(1);
    SourceFrame source = *make_source(*backend, HostImage({400, 120}));
    source.first_size = {200, 60};
    source.detections = {{{240, 60, 40, 60}, 1, "car", 1}};
    const Chain chain =
        parse_chain("count=x1=50:y1=10:x2=50:y2=59,zone=polygon='100 30 150 30 150 59 100 59'");
    const Frame frame =
        run_sources(*backend, chain, std::array<SourcePointer, 1>{std::make_shared<SourceFrame>(source)})
            .at(0);
    EXPECT_THAT(frame.outlines.at(0).points, ElementsAre(Point{100, 20}, Point{100, 120}));
    EXPECT_EQ(field<int64_t>(frame, "zone", "occupancy"), 1);
}

TEST(ZoneEvents, CrowdingDoesNotFlapAtTheLimit) {
    const auto second_figure = [](int frame) {
        const bool is_there = frame < 50 || (frame >= 100 && frame < 150) ? frame % 2 == 0 : frame < 100;
        return std::vector{150.0, is_there ? 120.0 : 50};
    };
    std::vector told = zone_events(":limit=1", 230, second_figure);
    std::erase_if(told, [](const std::string& event) { return event.find(" c") == std::string::npos; });
    EXPECT_THAT(told, ElementsAre("74 crowded", "223 cleared"));
}

int frames_held_back(const Chain& chain, bool is_live) {
    const auto backend = open_cpu_backend(1);
    Engine engine(*backend, chain);
    for (int index = 0;; ++index) {
        SourceFrame source = *make_source(*backend, HostImage({200, 60}), index);
        source.is_live = is_live;
        engine.push(std::make_shared<SourceFrame>(source));
        if (engine.pop(Wait::for_device)) return index;
    }
}

TEST(PromptTrack, HoldsNothingBackOnlyIfLiveAndNotRedacting) {
    EXPECT_EQ(frames_held_back(parse_chain("track=prompt=true,count"), true), 0);
    EXPECT_EQ(frames_held_back(parse_chain("track=prompt=true,count"), false), 15);
    EXPECT_EQ(frames_held_back(parse_chain("track,count"), true), 15);
    EXPECT_EQ(frames_held_back(parse_chain("track=prompt=true,redact=hold=3"), true), 18);
}

TEST(PromptTrack, IsTurnedOnUnlessSetWhereverTheChainIsKept) {
    const Scratch folder;
    for (const auto& [text, held] : {std::pair{"track", 0}, {"track=prompt=false", 15}}) {
        save_preset(parse_chain(chain_text(parse_chain(text))), folder / "p.toml");
        EXPECT_EQ(frames_held_back(with_low_latency(load_preset(folder / "p.toml")), true), held) << text;
    }
}

}  // namespace
}  // namespace framelane::test
