#include <gmock/gmock.h>

#include "pipeline/review/edits_file.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

review::Edits edits_in(std::string_view text) {
    return review::parse_edits(text, "e.toml").edits;
}

TEST(EditsFile, EveryKindSurvivesBeingWrittenAndRead) {
    const review::EditsFile file{
        {.video = review::VideoIdentity{"a \"b\"\n\\ ü.mp4", "12ab"},
         .keeps = {{80, {305, 50.5}}},
         .splits = {{90, {1, 2}}},
         .joins = {{{{1, {2, 3}}, {4, {5, 6}}}}},
         .hides = {{{{10, {-5, 2, 3, 4}}, {20, {0.1, 2, 3, 4}, true}}, Size{64, 48}}},
         .masks = {{{1, 2, 3, 4}}, {{1, 2, 3, 4}, Size{640, 360}}},
         .mutes = {{{12, 14.5}, false, true}, {{1, 2}, true}},
         .dismissals = {{3, {4, 5}}, {6, {7, 8}, Box{1.5, 2, 30, 40}}}},
        {3, 9}};
    EXPECT_EQ(review::parse_edits(review::edits_text(file), "e.toml"), file);
    EXPECT_NO_THROW(
        edits_in(review::edits_text({{.video = review::VideoIdentity{"latin \xfc.mp4", "12ab"}}})));
}

TEST(EditsFile, TakesTimesAndBoxesAsPeopleTypeThem) {
    for (const std::string start : {"90", "90.0", "'1:30'", "00:01:30"})
        EXPECT_EQ(edits_in("[[mute]]\nend = 100\nstart = " + start).mutes.at(0).seconds.low, 90) << start;
    EXPECT_EQ(edits_in("[[hide]]\nboxes = [[70, 400, 280, 40, 40], [10, 100, 280, 40, 40]]")
                  .boxes_at(40, {640, 360}, {640, 360}),
              (std::vector<Box>{{250, 280, 40, 40}}));
}

TEST(Edits, ABoxFollowsThePicturesSizeAndOneWithoutASizeIsHiddenBothWays) {
    const auto when_doubled = [](const std::string& size) {
        return edits_in("[[mask]]\nbox = [10, 20, 30, 40]\n" + size).boxes_at(5, {640, 480}, {320, 240});
    };
    EXPECT_THAT(when_doubled("size = [160, 240]"), testing::ElementsAre(Box{40, 40, 120, 80}));
    EXPECT_THAT(when_doubled(""), testing::ElementsAre(Box{20, 40, 60, 80}, Box{10, 20, 30, 40}));
}

TEST(EditsFile, AMistakeIsNamedWithItsLine) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"version = 3", "e.toml:1: this program reads edits up to version 2"},
             {"[[mask]]\nbox = [1, 2, 3, 4]\nsize = [0, 9]", "e.toml:3: size is the picture's"},
             {"\n[[hid]]", "e.toml:2: unknown key 'hid'; did you mean 'hide'?"},
             {"[keep]\nframe = 1", "e.toml:1: start each with a line [[keep]]"},
             {"[[keep]]\nframe = 1", "e.toml:1: 'at' is missing"},
             {"[[keep]]\nframe = 1.5\nat = [1, 2]", "e.toml:2: 1.5 is no frame"},
             {"[[keep]]\nframe = 1\nat = [1, nan]", "e.toml:3: each value must be a number"},
             {"[[hide]]\nboxes = [1, 2, 3, 4, 5]", "e.toml:2: boxes is a list of one or more"},
             {"[[hide]]\nboxes = [[1, 2, 3, 4, 5],\n[1, 9, 9, 9, 9]]", "e.toml:3: frame 1 has two boxes"},
             {"[[mask]]\nbox = [1, 2, 0, 4]", "e.toml:2: a box's width and height must be above 0"},
             {"[[mute]]\nstart = 5\nend = 6\ntone = 'yes'", "e.toml:4: tone is true or false"},
             {"[[mute]]\nstart = 5\nend = 5", "e.toml:3: the end must be later"},
             {"[[stage]]\nname = 'gray'", "this is a preset"}})
        EXPECT_THAT(error_of([&source = text] { edits_in(source); }), testing::HasSubstr(message));
}

TEST(DrawnBox, NoneLiesOutsideItsFirstAndLastFrame) {
    review::DrawnBox drawn{{{10, {0, 0, 10, 10}}, {30, {20, 0, 10, 10}}}};
    EXPECT_FALSE(drawn.at(9) || drawn.at(31));
    drawn.trim({15, 1000});
    EXPECT_EQ(drawn, (review::DrawnBox{{{15, {5, 0, 10, 10}}, {30, {20, 0, 10, 10}}}}));
}

TEST(DrawnBox, AFollowedPathKeepsOnlyItsCornersAndGivesWayToTheUser) {
    std::vector<Box> path;
    for (int step = 1; step <= 40; ++step)
        path.push_back({10.0 * std::min(step, 20), 10.0 * std::max(step - 20, 0), 30, 30});
    review::DrawnBox drawn{{{100, {0, 0, 30, 30}}}};
    drawn.follow(100, -1, path);
    EXPECT_EQ(drawn, (review::DrawnBox{{{60, path[39], true}, {80, path[19], true}, {100, {0, 0, 30, 30}}}}));

    drawn.place(85, {7, 7, 30, 30}, 10);
    EXPECT_EQ(drawn, (review::DrawnBox{{{60, path[39], true}, {85, {7, 7, 30, 30}}, {100, {0, 0, 30, 30}}}}));
    EXPECT_TRUE(drawn.is_placed_beyond(85, 1));
    EXPECT_FALSE(drawn.is_placed_beyond(85, -1));
}

}  // namespace
}  // namespace framelane::test
