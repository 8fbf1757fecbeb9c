#include "pipeline/input/reader/backlog.hpp"

#include <gtest/gtest.h>

namespace framelane::test {
namespace {

TEST(LiveBacklog, AHiccupAndWhatHasPiledUpBeforeTheStartAreWorkedOff) {
    Backlog backlog;
    double now = 100;
    for (int frame = 0; frame < 300; ++frame) {
        now += frame % 100 == 50 ? 1 : 0.01;
        ASSERT_TRUE(backlog.may_wait(frame / 30.0, now, false)) << frame;
    }
}

TEST(LiveBacklog, ASlowNetworkIsNotTheChainsFault) {
    Backlog backlog;
    for (int frame = 0; frame < 300; ++frame) ASSERT_TRUE(backlog.may_wait(frame / 30.0, frame, true));
}

TEST(LiveBacklog, ASlowChainDropsUntilItHasKeptUpForAWhile) {
    Backlog backlog;
    int frame = 0;
    while (backlog.may_wait(frame / 30.0, frame / 15.0, false)) ++frame;
    EXPECT_NEAR(frame, 45, 1);
    backlog.note_drop(8);
    EXPECT_FALSE(backlog.may_wait(17, 17, true));
    EXPECT_TRUE(backlog.may_wait(18, 18, true));
}

}  // namespace
}  // namespace framelane::test
