#include "kernels/devices.hpp"
#include "pipeline/review/stops.hpp"
#include "tests/pipeline/review/scenes.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

using Kind = review::Doubt::Kind;
using Doubts = std::vector<std::pair<int64_t, Kind>>;

constexpr Box mid_picture{300, 100, 40, 100};

Doubts doubts_in(const std::shared_ptr<review::Analysis>& scene, const review::Edits& edits = {},
                 std::string_view chain = "track,redact") {
    Doubts found;
    for (const review::Doubt& doubt : review::find_doubts(review::Review(edits, scene), parse_chain(chain)))
        found.emplace_back(doubt.frame, doubt.kind);
    return found;
}

TEST(Doubts, ATracksEndsAreShownWhereItsCoverHasJustGone) {
    const auto scene = scene_of({{1, {20, 60}, mid_picture}});
    EXPECT_EQ(doubts_in(scene), (Doubts{{16, Kind::appears}, {64, Kind::vanishes}}));
    EXPECT_EQ(doubts_in(scene, {.hides = {{{{60, mid_picture}, {99, mid_picture}}}}}),
              (Doubts{{16, Kind::appears}}));
    EXPECT_EQ(doubts_in(scene, {}, "track,redact=classes=face"), Doubts{});
}

TEST(Doubts, LeavingThePictureIsNoneButSittingAtItsEdgeIs) {
    EXPECT_EQ(doubts_in(scene_of({{1, {0, 60}, mid_picture, Box{625, 100, 15, 100}}})), Doubts{});
    EXPECT_EQ(doubts_in(scene_of({{1, {0, 60}, Box{300, 200, 100, 160}}})), (Doubts{{64, Kind::vanishes}}));
}

TEST(Doubts, AFaceThatTurnsAwayIsNoneWhileItsBodyIsHidden) {
    const auto scene = scene_of({{1, {0, 99}, mid_picture}, {2, {0, 50}, Box{310, 100, 20, 20}, {}, "face"}});
    EXPECT_EQ(doubts_in(scene), Doubts{});
    EXPECT_EQ(doubts_in(scene, {}, "track,redact=classes=face"), (Doubts{{54, Kind::vanishes}}));
}

TEST(Doubts, LongBridgesStraysCutsAndCrossingsAreFound) {
    const auto scene = scene_of(
        {{1, {0, 99}, mid_picture}, {2, {0, 99}, Box{0, 100, 40, 100}, Box{396, 100, 40, 100}}},
        [](review::AnalysedFrame& frame) {
            frame.detections[0].interpolated = frame.index == 3 || (frame.index >= 10 && frame.index <= 20);
            if (frame.index >= 30 && frame.index <= 40)
                frame.dropped.push_back({{500, 20, 20, 50}, frame.index == 33 ? 0.2 : 0.1, "person"});
            frame.follows_hard_cut = frame.index == 55;
            frame.follows_cut = frame.index == 50 || frame.follows_hard_cut;
        });
    Doubts expected{{15, Kind::bridged}, {44, Kind::unmatched}, {50, Kind::transition}};
    EXPECT_EQ(doubts_in(scene), expected);
    expected.erase(expected.begin());  // The bridged track is the one that is kept.
    expected.emplace_back(84, Kind::crossing);
    EXPECT_EQ(doubts_in(scene, {.keeps = {{0, mid_picture.centre()}}}), expected);
}

TEST(Doubts, WhatIsCoveredAnywayRaisesNone) {
    EXPECT_EQ(doubts_in(scene_of({{1, {0, 40}, mid_picture}, {2, {46, 99}, mid_picture}})), Doubts{});
    // Whoever passes in front hides the place only for a while.
    const auto passed = scene_of({{1, {0, 40}, mid_picture}, {2, {0, 46}, Box{280, 80, 80, 160}}});
    EXPECT_EQ(doubts_in(passed), (Doubts{{50, Kind::vanishes}, {52, Kind::vanishes}}));
    const auto beside = scene_of({{1, {0, 40}, mid_picture}, {2, {0, 99}, Box{325, 80, 100, 160}}});
    EXPECT_EQ(doubts_in(beside), (Doubts{{44, Kind::vanishes}}));
    EXPECT_EQ(doubts_in(beside, {}, "track,redact=shape=ellipse"), Doubts{});
}

TEST(Doubts, WhatIsKeptDismissedTinyOrNeverConvincingRaisesNone) {
    const auto scene = scene_of({{1, {20, 60}, mid_picture}});
    EXPECT_EQ(doubts_in(scene, {.keeps = {{30, mid_picture.centre()}}}), Doubts{});
    EXPECT_EQ(doubts_in(scene, {.dismissals = {{30, mid_picture.centre()}}}), Doubts{});
    EXPECT_EQ(doubts_in(scene, {}, "track=start_score=0.8,redact"), Doubts{});
    EXPECT_EQ(doubts_in(scene_of({{1, {20, 60}, Box{300, 100, 10, 14}}})), Doubts{});
}

TEST(Doubts, ADrawnBoxThatLosesItsTargetRaisesOneUntilTheUserEndsIt) {
    review::Edits edits{.hides = {{{{0, mid_picture, true}, {20, mid_picture}, {70, mid_picture, true}}}}};
    EXPECT_EQ(doubts_in(scene_of({}), edits), (Doubts{{71, Kind::lost}}));
    edits.hides[0].trim({0, 60});
    EXPECT_EQ(doubts_in(scene_of({}), edits), Doubts{});
}

TEST(Stops, HoldAllDoubtsOfTwoSecondsAndRestAtTheRiskiest) {
    const auto scene = scene_of({{1, {0, 20}, Box{50, 100, 20, 20}},
                                 {2, {0, 30}, mid_picture},
                                 {3, {0, 40}, Box{150, 100, 20, 20}},
                                 {4, {0, 41}, Box{500, 100, 20, 20}}});
    const auto stops = review::find_stops(review::Review({}, scene), parse_chain("track,redact"));
    ASSERT_EQ(stops.size(), 2U);
    EXPECT_EQ(stops[0].frames(), (review::Span{24, 44}));
    EXPECT_EQ(stops[0].riskiest().frame, 34);
    EXPECT_EQ(stops[1].frames(), (review::Span{45, 45}));
}

TEST(Doubts, LeadToNearlyAllThatDeletedDetectionsUncover) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i color=gray:320x180:10:d=240 -preset ultrafast plain.mp4");
    const MissScore score =
        score_misses(*open_cpu_backend(1), folder / "plain.mp4", walkers({320, 180}, 2400, 60, 120), 10, 1);
    EXPECT_GE(score.stretches, 20);
    EXPECT_GE(score.found, 0.95 * score.stretches);
    EXPECT_LE(score.stops, 3 * score.stretches);
}

}  // namespace
}  // namespace framelane::test
