#include "pipeline/tracking/camera_move.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <vector>

namespace framelane::test {
namespace {

/// For a picture of 20x12 blocks.
tracking::BlockVote vote_of(const std::function<void(int, int, BlockMatch&)>& fill) {
    constexpr Size grid{20, 12};
    std::vector<BlockMatch> matches(grid.area());
    for (int i = 0; i < grid.area(); ++i) fill(i % grid.width, i / grid.width, matches[i]);
    return {{matches.data(), grid}, {grid.width * match_side, grid.height * match_side}};
}

std::optional<tracking::RigidMove> move_fitted_to(const std::function<void(int, int, BlockMatch&)>& fill) {
    const tracking::BlockVote vote = vote_of(fill);
    return tracking::camera_move(std::array{&vote});
}

TEST(CameraMove, ASubjectThatWinsOneVoteLosesToTheBlocksThatHaveAlwaysAgreed) {
    const auto with_subject = [](int columns) {
        return vote_of([&](int column, int row, BlockMatch& match) {
            match.x = row < 10 && column < columns ? 9 : 2;
            match.sharpness = row >= 10 || column < columns ? 500 : 0;
        });
    };
    const tracking::BlockVote before = with_subject(0), now = with_subject(18);
    ASSERT_NEAR(now.move.value().shift.real(), 9, 0.01);
    std::vector recent(tracking::remembered_votes, &before);
    recent.back() = &now;
    EXPECT_NEAR(tracking::camera_move(recent).value().shift.real(), 2, 0.01);
}

TEST(CameraMove, FaintMarksAllAroundOutvoteASubjectWithMoreDetail) {
    const auto move = move_fitted_to([](int column, int row, BlockMatch& match) {
        const bool is_subject = column >= 6 && column < 14 && row >= 2 && row < 10;
        match.x = is_subject ? 9 : 2;
        if (is_subject || (column + row) % 5 == 0) match.sharpness = is_subject ? 500 : 30;
    });
    EXPECT_NEAR(move.value().shift.real(), 2, 0.01);
}

TEST(CameraMove, TheStillPatternOfASkyDoesNotOutvoteTheGround) {
    const auto move = move_fitted_to([](int /*column*/, int row, BlockMatch& match) {
        match.x = row < 9 ? 0 : 10;
        match.sharpness = row < 9 ? 50 : 500;
    });
    EXPECT_NEAR(move.value().shift.real(), 10, 0.01);
}

TEST(CameraMove, RoughAgreementIsNoCutButNoneIs) {
    const auto scattered_by = [](int pixels) {
        std::mt19937 random(1);
        std::uniform_int_distribution scatter(-pixels, pixels);
        return move_fitted_to([&](int /*column*/, int /*row*/, BlockMatch& match) {
            match.x = static_cast<int16_t>(10 + scatter(random));
            match.y = static_cast<int16_t>(scatter(random));
            match.sharpness = 500;
        });
    };
    EXPECT_NEAR(scattered_by(3).value().shift.real(), 10, 1);
    EXPECT_FALSE(scattered_by(30));
}

}  // namespace
}  // namespace framelane::test
