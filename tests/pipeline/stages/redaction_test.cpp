// Whoever `redact` is told of stays hidden, and a `redact` that hides nothing says so.
#include <fmt/format.h>

#include <random>

#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/detection/neural/suppression.hpp"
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

TEST_P(Redaction, WhatIsReportedSteadilyIsCoveredHoweverWeak) {
    const auto walks = [](int frame) { return 10 + 6 * frame; };
    const std::string stages = "track=start_score=2,redact=mode=fill:hold=2:padding=0.6";
    EXPECT_EQ(exposures(backend(), stages, 21, {walks}), std::string(21, '.'));
    EXPECT_EQ(exposures(backend(), stages, 21, {walks, [](int frame) { return frame % 4 == 0; }}),
              std::string(21, '.'));
    EXPECT_EQ(exposures(backend(), stages, 1, {walks}), ".");
    EXPECT_EQ(exposures(backend(), stages, 21, {walks, [](int frame) { return frame == 9; }}),
              std::string(21, '!'));
}

TEST_P(Redaction, ACrowdIsCoveredWhole) {
    std::string rows;
    std::vector<Detection> crowd;
    for (int i = 0; i < 2500; ++i) {
        crowd.push_back({{8.0 * (i % 50), 8 * std::floor(i / 50.0), 6, 6}, 1, "face"});
        for (const int frame : {1, 2})
            rows += fmt::format("{},-1,{},{},6,6,1\n", frame, crowd.back().box.x, crowd.back().box.y);
    }
    EXPECT_EQ(neural::suppress_by_class(crowd, 0.3).size(), crowd.size());
    const HostImage faces = generate(
        {400, 400}, 1, [](int x, int y, int /*channel*/) { return x % 8 < 6 && y % 8 < 6 ? 255 : 90; });
    for (const HostImage& picture :
         redacted(backend(), rows, "track=confirm=2,redact=mode=fill:padding=0:hold=0", {faces, faces}))
        EXPECT_EQ(std::ranges::count(picture.bytes, 255), 0);
}

TEST_P(Redaction, AZoneUncoversNobodyUnlessItIsToldTo) {
    EXPECT_EQ(exposures(backend(), "track,zone=polygon='200 0 300 0 300 99',redact=mode=fill", 5,
                        {[](int /*frame*/) { return 50; }}),
              ".....");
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

TEST(RedactionFails, BeforeItWritesIfItWouldLeaveVisibleWhatItIsToHide) {
    const Scratch folder;
    folder.write("b.txt", "1,1,50,50,200,300,1\n");
    folder.write("fractions.txt", "1,1,0.1,0.1,0.2,0.3,1\n");
    folder.write("outside.txt", "1,1,1000,50,200,300,1\n");
    for (const auto& [chain, message] :
         {std::pair{"redact", "redact cannot hide anything, because no detector"},
          {"redact,import=file=b.txt", "no detector"},
          {"import=file=b.txt:enabled=false,track,redact", "no detector"},
          {"import=file=b.txt,redact,gray,source",
           "source would bring back the picture that redact has hidden"},
          {"import=file=b.txt,redact=classes=persn", "did you mean 'person'?"},
          {"hog,redact=classes=face", "cannot hide 'face', which no detector before it finds"},
          {"import=file=b.txt,track=follow=persn,redact", "track cannot follow 'persn'"},
          {"import=file=fractions.txt,redact", "look like fractions"},
          {"import=file=outside.txt,track,redact", "outside the picture"}}) {
        const Outcome outcome =
            shell(folder, fmt::format("framelane process $SAMPLE -q --frames 3 -o out.mp4 -p {}", chain));
        EXPECT_NE(outcome.status, 0) << chain;
        EXPECT_THAT(outcome.err, testing::AllOf(testing::StartsWith("error: "), HasSubstr(message)));
        EXPECT_FALSE(exists(folder / "out.mp4")) << chain;
    }
    for (const char* chain :
         {"import=file=b.txt,source,redact", "import=file=b.txt,redact=classes='person plate'",
          "redact=motion=true", "redact=enabled=false"})
        EXPECT_THAT(warnings_of(chain), testing::Not(HasSubstr("cannot hide"))) << chain;
}

TEST(RedactionFails, WhereItsBoxesEndOrEarlierPicturesRemain) {
    const Scratch folder;
    const std::string process = "framelane process $SAMPLE -y ";
    shell(folder, process + "--frames 4 -p resize=width=64 -o %d.png --results r.jsonl");
    const std::string hiding = process + "-p import=file=r.jsonl,redact ";
    EXPECT_THAT(shell(folder, hiding + "--frames 9").err, HasSubstr("r.jsonl: it ends after 4 frames"));
    EXPECT_EQ(shell(folder, hiding + "--frames 9").status, 1);
    EXPECT_THAT(shell(folder, hiding + "--frames 2 -o %d.png").err,
                HasSubstr("error: 2 pictures are left from an earlier sequence"));
}

TEST(RedactionFails, UnlessAnotherToolsBoxesOnPixelsThatAreNotSquareSayWhoseTheyAre) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i color=gray:s=200x100:d=0.08,setsar=2 -c:v ffv1 in.mkv");
    folder.write("b.txt", "1,-1,100,20,30,40,1\n");
    const auto imported = [&](const std::string& stage) {
        return shell(folder,
                     "framelane process in.mkv -y --results - --results again.csv -p import=file=" + stage);
    };
    EXPECT_THAT(imported("b.txt").err, HasSubstr("error: import: the video's pixels are not square"));
    EXPECT_THAT(imported("b.txt:pixels=shown").out, HasSubstr(R"("x":100,"y":20,"width":30)"));
    folder.write("own.jsonl", imported("b.txt:pixels=stored").out);
    folder.write("own.csv", folder.read("again.csv"));
    for (const char* own : {"own.jsonl", "own.csv"})
        EXPECT_THAT(imported(own).out, HasSubstr(R"("x":200,"y":20,"width":60)")) << own;
}

TEST(RedactionWarns, OfARunThatHidNothingOrTooLittle) {
    for (const char* chain : {"import=file=b.txt:threshold=2,redact", "import=file=b.txt,crop=x=600,redact",
                              "threshold=level=255,redact=motion=true"})
        EXPECT_THAT(warnings_of(chain), HasSubstr("sample.mp4: redact: nothing was hidden in any frame"))
            << chain;
    EXPECT_THAT(warnings_of("import=file=b.txt,redact=size=4"),
                HasSubstr("size=4 may leave a box of 245 px"));
}

TEST(ChainTraits, FollowFromTheEnabledStagesAsTheyAreSet) {
    const ChainTraits traits(
        parse_chain("hog,track,redact=classes=face:hold=7,track,redact=enabled=false:motion=true"));
    EXPECT_TRUE(traits.hides("face"));
    EXPECT_FALSE(traits.hides("car") || traits.hides_motion());
    EXPECT_EQ(traits.hold(), 7);
    EXPECT_EQ(traits.analysed_length, 2U);
    EXPECT_FALSE(ChainTraits(parse_chain("hog,redact=enabled=false")).hides());
}

}  // namespace
}  // namespace framelane::test
