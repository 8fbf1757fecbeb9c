// Whoever `redact` is told of stays hidden, and a `redact` that hides nothing says so.
#include <fmt/format.h>

#include <random>

#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

ON_BOTH_BACKENDS(Redaction);

std::vector<HostImage> redacted(Backend& backend, const std::string& rows, const std::string& stages,
                                const std::vector<HostImage>& frames) {
    const Scratch folder;
    const std::string chain =
        fmt::format("import=file={},{}", folder.write("boxes.txt", rows).string(), stages);
    std::vector<HostImage> pictures;
    for (Frame& frame : run_frames(backend, parse_chain(chain), frames))
        pictures.push_back(download(backend, frame.picture(backend)));
    return pictures;
}

/// A white figure of 24x48 pixels on gray.
struct Figure {
    std::function<int(int)> x;
    std::function<bool(int)> is_detected = [](int /*frame*/) { return true; };
};

/// A letter for each frame: `!` where any of the figure still shows.
std::string exposures(Backend& backend, const std::string& stages, int count, const Figure& figure) {
    std::string rows;
    std::vector<HostImage> frames;
    for (int frame = 0; frame < count; ++frame) {
        const int left = figure.x(frame);
        frames.push_back(generate({320, 120}, 1, [&](int x, int y, int /*channel*/) {
            return x >= left && x < left + 24 && y >= 20 && y < 68 ? 255 : 90;
        }));
        if (figure.is_detected(frame)) rows += fmt::format("{},-1,{},20,24,48,1\n", frame + 1, left);
    }
    std::string line;
    for (const HostImage& picture : redacted(backend, rows, stages, frames)) {
        line += std::ranges::count(picture.bytes, 255) > 0 ? '!' : '.';
        EXPECT_EQ(picture.at(160, 115), 90);
    }
    return line;
}

TEST_P(Redaction, ItsStrengthFollowsTheBox) {
    for (const char* mode : {"blur", "pixelate"})
        for (const int side : {40, 150, 300, 600}) {
            const int square = side / 10;
            const HostImage board = generate({960, 720}, 1, [&](int x, int y, int /*channel*/) {
                return (x / square + y / square) % 2 * 255;
            });
            // The small box lies within the other, and must not open a window in its cover.
            const std::string rows = fmt::format("1,1,100,60,{0},{0},1\n1,2,110,70,20,20,2\n", side);
            const HostImage shown =
                redacted(backend(), rows, fmt::format("redact=mode={}", mode), {board}).at(0);
            int worst = 0;
            for (int i = 0; i < side * side; ++i)
                worst = std::max(worst, std::abs(shown.at(100 + i % side, 60 + i / side) - 128));
            EXPECT_LT(worst, 24) << mode << " " << side;
            EXPECT_EQ(shown.at(959, 719), board.at(959, 719));
        }
}

TEST_P(Redaction, WhatWasFoundStaysCoveredWhateverTrackMakesOfIt) {
    std::mt19937 random(3);
    std::vector<int> jumps(20);
    for (int& x : jumps) x = static_cast<int>(random() % 290);
    for (const Figure& figure : {Figure{[](int frame) { return 100 + frame % 2 * 12; }},
                                 Figure{[&](int frame) { return jumps[frame]; }}})
        for (const char* track : {"track", "track=smooth=15", "track=confirm=1,zone", "track,track"})
            EXPECT_EQ(
                exposures(backend(), fmt::format("{},redact=mode=fill:hold=0:padding=0", track), 20, figure),
                std::string(20, '.'))
                << track;
}

TEST_P(Redaction, AZoneStillDecidesWhoIsHidden) {
    EXPECT_EQ(exposures(backend(), "track,zone=keep=outside,redact=mode=fill", 5,
                        {[](int /*frame*/) { return 50; }}),
              "!!!!!");
}

TEST_P(Redaction, AGapAtEitherEndIsCoveredLikeOneInTheMiddle) {
    const auto walks = [](int frame) { return 10 + 6 * frame; };
    const std::string stages = "track=gap=10,redact=mode=fill:hold=0";
    EXPECT_EQ(exposures(backend(), stages, 24, {walks, [](int frame) { return frame >= 8 && frame < 14; }}),
              std::string(24, '.'));
    EXPECT_EQ(exposures(backend(), stages, 28, {walks, [](int frame) { return frame >= 12 && frame < 16; }}),
              "!!!!!!!!!!!!....!!!!!!!!!!!!");
}

TEST_P(Redaction, MotionIsHiddenFromTheFirstFrameToTheLast) {
    for (const int speed : {1, 3, 7})
        EXPECT_EQ(
            exposures(backend(), "redact=mode=fill:motion=true", 36,
                      {[&](int frame) { return 10 + speed * frame; }, [](int /*frame*/) { return false; }}),
            std::string(36, '.'))
            << speed;
}

std::string warnings_of(const std::string& chain) {
    const Scratch folder;
    folder.write("b.txt", "1,1,50,50,200,300,1\n");
    const Outcome outcome = shell(folder, "framelane process $SAMPLE -q --frames 3 -p " + chain);
    EXPECT_EQ(outcome.status, 0) << chain;
    return outcome.err;
}

TEST(RedactionWarns, OfAChainThatCannotHideAnything) {
    for (const char* chain :
         {"redact", "redact,import=file=b.txt", "import=file=b.txt:enabled=false,track,redact"})
        EXPECT_THAT(warnings_of(chain),
                    HasSubstr("warning: redact cannot hide anything, because no detector"));
    EXPECT_THAT(warnings_of("import=file=b.txt,redact,gray,source"),
                HasSubstr("warning: redact hides nothing, because source brings the original picture back"));
    for (const char* chain : {"import=file=b.txt,source,redact", "import=file=b.txt,redact,source,redact",
                              "redact=motion=true", "redact=enabled=false"})
        EXPECT_EQ(warnings_of(chain), "") << chain;
}

TEST(RedactionWarns, OfARunThatHidNothingOrTooLittle) {
    for (const char* chain : {"import=file=b.txt:threshold=2,redact", "import=file=b.txt,crop=x=600,redact",
                              "threshold=level=255,redact=motion=true"})
        EXPECT_THAT(warnings_of(chain), HasSubstr("sample.mp4: redact: nothing was hidden in any frame"))
            << chain;
    EXPECT_THAT(warnings_of("import=file=b.txt,redact=size=4"),
                HasSubstr("size=4 may leave a box of 245 px"));
}

TEST(Redacts, OnlyWhileAStageThatHidesIsEnabled) {
    EXPECT_TRUE(redacts(parse_chain("hog,redact")));
    EXPECT_FALSE(redacts(parse_chain("hog,redact=enabled=false")));
}

}  // namespace
}  // namespace framelane::test
