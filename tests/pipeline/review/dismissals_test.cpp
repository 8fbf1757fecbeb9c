#include <gmock/gmock.h>

#include "pipeline/review/corrections.hpp"
#include "pipeline/review/gallery.hpp"
#include "tests/pipeline/review/scenes.hpp"

namespace framelane::test {
namespace {

constexpr Box walker{100, 100, 60, 180}, ornament{400, 40, 30, 30};

size_t covers_in(const review::Review& review, int64_t frame) {
    return review.frame(frame).tentative.size();
}

/// The ornament is seen in every other frame from 10 to 40, and once more in frame 80.
std::shared_ptr<review::Analysis> scene_with_stray(const Box& stray) {
    return scene_of({{1, {0, 99}, walker}}, [&](review::AnalysedFrame& frame) {
        if ((frame.index >= 10 && frame.index <= 40 && frame.index % 2 == 0) || frame.index == 80)
            frame.tentative.push_back({stray, 0.3, "person"});
    });
}

TEST(Dismissals, ATrackGoesFromResultsAndCoversButOnlyUpToABreak) {
    const auto scene = scene_of({{1, {0, 99}, walker}, {2, {0, 99}, ornament}});
    scene->set_breaks(std::array{review::Break{{60, 59}, 2}});
    const review::Review review({.dismissals = {{10, ornament.centre()}}}, scene);
    EXPECT_THAT(review.frame(59).detections, testing::ElementsAre(testing::Field(&Detection::track, 1)));
    EXPECT_EQ(covers_in(review, 0), 1U);
    EXPECT_EQ(covers_in(review, 60), 2U);
    EXPECT_EQ(review.identities.first_difference(review::Review({}, scene).identities), 0);
}

TEST(Dismissals, AStrayGoesForAsLongAsItRecursAndAKeepDoesTheSame) {
    const review::Place place{20, ornament.centre()};
    for (const review::Edits& edits :
         {review::Edits{.dismissals = {place}}, review::Edits{.keeps = {place}}}) {
        const auto scene = scene_with_stray(ornament);
        const review::Review review(edits, scene);
        EXPECT_THAT(review.identities.warnings(), testing::IsEmpty());
        for (const int frame : {10, 20, 40}) EXPECT_EQ(covers_in(review, frame), 1U) << frame;
        EXPECT_EQ(covers_in(review, 80), 2U);

        review::Edits undone = edits;
        review::hide_again(undone, review, {40, review::strays_in(scene->frame(40)).at(0)});
        EXPECT_TRUE(undone.is_empty());
        EXPECT_TRUE(edits.without_uncovering().is_empty());
    }
}

TEST(Dismissals, AStrayThatMovesAwayStaysHidden) {
    const auto scene = scene_of({}, [](review::AnalysedFrame& frame) {
        frame.tentative.push_back({{3.0 * static_cast<double>(frame.index), 40, 30, 30}, 0.3, "face"});
    });
    const review::Review review({.dismissals = {{0, {15, 55}}}}, scene);
    EXPECT_EQ(covers_in(review, 2), 0U);
    EXPECT_EQ(covers_in(review, 8), 1U);
}

TEST(Dismissals, OneThatWasMadeForAStrayNeverUncoversThePersonBehindIt) {
    const Box hand{110, 180, 20, 20};
    const auto scene = scene_with_stray(hand);
    review::Edits edits;
    review::dismiss(edits, {20, review::strays_in(scene->frame(20)).at(0)});
    EXPECT_THAT(review::Review(edits, scene).frame(20).tentative,
                testing::ElementsAre(testing::Field(&Detection::track, 1)));

    // Another analysis may lack the stray, and a typed place may mean either.
    const review::Review without(edits, scene_of({{1, {0, 99}, walker}}));
    EXPECT_EQ(covers_in(without, 20), 1U);
    EXPECT_THAT(without.identities.warnings(), testing::ElementsAre(testing::HasSubstr("nobody is there")));
    const review::Review typed({.dismissals = {{20, hand.centre()}}}, scene);
    EXPECT_EQ(covers_in(typed, 20), 2U);
    EXPECT_THAT(typed.identities.warnings(), testing::ElementsAre(testing::HasSubstr("several")));
}

TEST(Dismissals, ASecondTrackWhollyInsideAnotherCanBeKeptOrDismissedByItself) {
    const auto scene = scene_of({{1, {0, 99}, walker}, {2, {20, 30}, walker.grown(-0.2)}});
    const review::Review before({}, scene);
    const review::Person& inner = before.identities.people().at(1);
    review::Edits keeping;
    review::keep_visible(keeping, before, inner, 25);
    const std::vector<Detection> kept = review::Review(keeping, scene).frame(22).detections;
    EXPECT_FALSE(kept.at(0).is_kept);
    EXPECT_TRUE(kept.at(1).is_kept);
    review::Edits dismissing;
    review::dismiss(dismissing, before, inner, 25);
    EXPECT_EQ(review::Review(dismissing, scene).frame(22).detections, std::vector{kept.at(0)});
}

std::shared_ptr<const review::Portrait> portrait_in(int64_t frame, Rgba color) {
    const auto portrait = std::make_shared<review::Portrait>();
    portrait->frame = frame;
    portrait->pixels.fill(color);
    portrait->describe(box_of(review::Portrait::size), false);
    return portrait;
}

std::vector<int64_t> tracks_of(const std::vector<review::Card>& cards) {
    std::vector<int64_t> tracks(cards.size());
    std::ranges::transform(cards, tracks.begin(),
                           [](const review::Card& card) { return card.person->main().track; });
    return tracks;
}

TEST(Gallery, SortsByLikenessAndPutsATrackThatChangesHandsAfterTheTrueOnes) {
    constexpr Rgba red{200, 40, 40, 255}, darker{170, 35, 35, 255}, blue{40, 40, 200, 255};
    const auto scene = scene_of(
        {{1, {0, 19}, ornament}, {2, {20, 39}, walker}, {3, {40, 59}, ornament}, {4, {60, 79}, ornament}});
    scene->set_portraits(1, {portrait_in(5, red)});
    scene->set_portraits(2, {portrait_in(25, blue)});
    scene->set_portraits(3, {portrait_in(45, red), portrait_in(55, blue)});
    scene->set_portraits(4, {portrait_in(65, darker)});
    const review::Review review({}, scene);
    std::vector<review::Card> cards = review::cards_of(review, ChainTraits(parse_chain("track,redact")));
    review::sort_cards(cards, review::CardOrder::likeness, scene->portraits(1));
    EXPECT_THAT(tracks_of(cards), testing::ElementsAre(1, 4, 3, 2));
    review::sort_cards(cards, review::CardOrder::size, {});
    EXPECT_THAT(tracks_of(cards), testing::ElementsAre(2, 1, 3, 4));
    EXPECT_THAT(review::cards_of(review, ChainTraits(parse_chain("track,redact=classes=plate"))),
                testing::IsEmpty());
}

TEST(Gallery, KeepsOnlyThePartsOfATrackThatItHasShown) {
    const auto scene = scene_of({{1, {0, 99}, walker}});
    scene->set_breaks(std::array{review::Break{{30, 29}, 1}, review::Break{{60, 59}, 1}});
    scene->set_portraits(1, {portrait_in(5, {}), portrait_in(15, {}), portrait_in(80, {})});
    const ChainTraits traits(parse_chain("track,redact"));
    const review::Review before({}, scene);
    review::Edits edits;
    EXPECT_EQ(review::judge(edits, before, review::cards_of(before, traits), review::Verdict::keep), 0);
    EXPECT_EQ(edits.keeps.size(), 2U);
    const review::Review after(edits, scene);
    for (const int frame : {0, 29, 30, 59, 60, 99})
        EXPECT_EQ(after.frame(frame).detections.at(0).is_kept, frame < 30 || frame >= 60) << frame;
    review::judge(edits, after, review::cards_of(after, traits), review::Verdict::hide);
    EXPECT_TRUE(edits.is_empty());
}

}  // namespace
}  // namespace framelane::test
