#include "pipeline/review/doubts.hpp"

#include "kernels/devices.hpp"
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
    for (const review::Moment& moment :
         review::doubtful_moments(review::Review(edits, scene), parse_chain(chain)))
        for (const review::Doubt& doubt : moment.doubts) found.emplace_back(moment.frame, doubt.kind);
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
            frame.follows_cut = frame.index == 50;
        });
    Doubts expected{{15, Kind::bridged}, {33, Kind::unmatched}, {50, Kind::cut}};
    EXPECT_EQ(doubts_in(scene), expected);
    expected.emplace_back(84, Kind::crossing);
    EXPECT_EQ(doubts_in(scene, {.keeps = {{0, mid_picture.centre()}}}), expected);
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
