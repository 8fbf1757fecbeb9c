#include <gmock/gmock.h>

#include "pipeline/review/corrections.hpp"
#include "tests/pipeline/review/scenes.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

using review::Edits;
using review::Review;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Box left_body{100, 100, 60, 180}, left_face{115, 102, 30, 30}, right_body{400, 100, 60, 180};

/// The ids that `redact` would leave out in that frame, with 0 for a box without a track.
std::set<int64_t> kept_in(const Review& review, int64_t frame) {
    const review::AnalysedFrame edited = review.frame(frame);
    std::set<int64_t> kept, hidden;
    for (const auto* list : {&edited.detections, &edited.tentative})
        for (const Detection& box : *list) (box.is_kept ? kept : hidden).insert(box.track.value_or(0));
    std::erase_if(kept, [&](int64_t id) { return hidden.contains(id); });
    return kept;
}

TEST(Identities, AKeepTakesFaceAndBodyForTheirWholeTracks) {
    const auto scene =
        scene_of({{1, {0, 80}, left_body}, {2, {30, 99}, left_face, {}, "face"}, {3, {0, 99}, right_body}});
    for (const Point at : {Point{130, 250}, Point{130, 110}}) {
        const Review review({.keeps = {{50, at}}}, scene);
        EXPECT_THAT(review.identities.warnings(), IsEmpty());
        EXPECT_THAT(kept_in(review, 0), ElementsAre(1));
        EXPECT_THAT(kept_in(review, 50), ElementsAre(1, 2));
        EXPECT_THAT(kept_in(review, 99), ElementsAre(2));
    }
}

TEST(Identities, AKeepOfNobodyOrOfTwoWarnsAndUncoversNobody) {
    const auto scene = scene_of({{1, {0, 99}, left_body}, {2, {0, 99}, Box{140, 100, 60, 180}}});
    const Review review({.keeps = {{5, {150, 200}}, {5, {10, 10}}, {500, {110, 200}}}}, scene);
    EXPECT_THAT(review.identities.warnings(),
                ElementsAre(HasSubstr("several people are there"), HasSubstr("nobody is there"),
                            HasSubstr("frame 500")));
    EXPECT_THAT(kept_in(review, 5), IsEmpty());
}

TEST(Identities, TheFaceOfAChildOnTheArmStaysHidden) {
    const auto scene = scene_of({{1, {0, 99}, left_body},
                                 {2, {0, 99}, left_face, {}, "face"},
                                 {3, {0, 99}, Box{100, 120, 20, 20}, {}, "face"}});
    EXPECT_THAT(kept_in(Review({.keeps = {{5, {130, 250}}}}, scene), 5), ElementsAre(1, 2));
}

TEST(Identities, AFaceThatOnlyPassesABodyIsNotItsOwn) {
    const auto scene =
        scene_of({{1, {0, 99}, left_body}, {2, {0, 99}, Box{0, 102, 30, 30}, Box{300, 102, 30, 30}, "face"}});
    EXPECT_THAT(kept_in(Review({.keeps = {{5, {130, 250}}}}, scene), 38), ElementsAre(1));
}

TEST(Identities, AFlickerGoesWithTheKeptOnlyIfNobodyHiddenIsNear) {
    const auto scene =
        scene_of({{1, {0, 99}, left_body}, {2, {50, 99}, Box{140, 100, 60, 180}}}, [](auto& frame) {
            frame.tentative.push_back({frame.index == 20 ? right_body : Box{130, 150, 20, 20}, 0.5, "face"});
        });
    const Review review({.keeps = {{5, {110, 250}}}}, scene);
    EXPECT_THAT(kept_in(review, 10), ElementsAre(0, 1));
    EXPECT_THAT(kept_in(review, 20), ElementsAre(1));
    EXPECT_THAT(kept_in(review, 60), ElementsAre(1));
}

TEST(Identities, ASplitEndsAKeepAndGivesANewId) {
    const auto scene = scene_of({{1, {0, 99}, left_body}, {2, {0, 99}, left_face, {}, "face"}});
    const Review review({.keeps = {{5, {130, 250}}}, .splits = {{40, {130, 250}}}}, scene);
    EXPECT_THAT(kept_in(review, 39), ElementsAre(1, 2));
    EXPECT_THAT(kept_in(review, 40), IsEmpty());
    EXPECT_GT(review.frame(40).detections.at(0).track, 2);
    EXPECT_EQ(review.identities.first_difference(Review({}, scene).identities), 40);
}

TEST(Identities, ASplitThatMissesStillEndsTheKeep) {
    const Review review({.keeps = {{5, {130, 250}}}, .splits = {{40, {600, 10}}}},
                        scene_of({{1, {0, 99}, left_body}}));
    EXPECT_THAT(review.identities.warnings(), ElementsAre(HasSubstr("finds nobody")));
    EXPECT_THAT(kept_in(review, 40), IsEmpty());
}

TEST(Identities, AJoinCarriesTheIdAndTheKeepOverAndBridgesTheGap) {
    const auto scene = scene_of({{1, {0, 39}, left_body}, {2, {59, 99}, right_body}});
    Edits edits;
    const Review apart(edits, scene);
    review::join_tracks(edits, apart, apart.identities.people().at(1), apart.identities.people().at(0));
    const Detection between = Review(edits, scene).frame(49).detections.at(0);
    EXPECT_EQ(between, (Detection{{250, 100, 60, 180}, 0.9, "person", 1, true}));

    edits.keeps.push_back({5, {130, 250}});
    const Review joined(edits, scene);
    EXPECT_THAT(kept_in(joined, 99), ElementsAre(1));
    review::split_track(edits, joined, joined.identities.people().at(0), 59);
    EXPECT_THAT(kept_in(Review(edits, scene), 99), IsEmpty());
}

TEST(Identities, TwoWhoAreSeenApartAreNotJoined) {
    const auto scene = scene_of({{1, {0, 60}, left_body}, {2, {40, 99}, right_body}});
    const Review typed({.keeps = {{5, {130, 250}}}, .joins = {{{{5, {130, 250}}, {90, {430, 250}}}}}}, scene);
    EXPECT_THAT(typed.identities.warnings(), ElementsAre(HasSubstr("seen apart")));
    EXPECT_THAT(kept_in(typed, 90), IsEmpty());
    Edits edits = typed.edits;
    const auto& people = typed.identities.people();
    EXPECT_THAT(error_of([&] { review::join_tracks(edits, typed, people.at(0), people.at(1)); }),
                HasSubstr("seen apart"));
}

TEST(Identities, SomebodyClickedInACrowdIsNamedWhereTheyStandFree) {
    const auto scene = scene_of({{1, {0, 99}, left_body}, {2, {40, 60}, left_body.grown(0.2)}});
    Edits edits;
    const Review before(edits, scene);
    review::keep_visible(edits, before, before.identities.people().at(0), 45);
    const Review after(edits, scene);
    EXPECT_EQ(edits.keeps.at(0).frame, 39);
    EXPECT_THAT(kept_in(after, 45), ElementsAre(1));
    review::hide_again(edits, after, std::array{&after.identities.people().at(0)});
    EXPECT_TRUE(edits.is_empty());
}

}  // namespace
}  // namespace framelane::test
