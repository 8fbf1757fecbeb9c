// `process --edits`, as its users call it.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/misses.hpp"
#include "tests/support/redaction.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

class Edited : public testing::Test {
protected:
    void SetUp() override { make_clip_of_three(folder); }

    Outcome process(const std::string& edits, const std::string& options) const {
        folder.write("e.toml", edits);
        return shell(folder, "framelane process three.mkv --edits e.toml -y --no-overlay " + options);
    }
    Clip video(const std::string& edits, const std::string& options) const {
        const Outcome outcome = process(edits, options + " --quality lossless -o out.mkv");
        EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("warning|error")));
        return read_clip(folder / "out.mkv");
    }

    Scratch folder;
    CacheIn cache{folder};
    const std::string hide_all = "-p import=file=three.txt,track,redact=mode=fill ";
    const std::string keep_first = "[[keep]]\nframe = 10\nat = [100, 60]\n";
};

TEST_F(Edited, ADrawnBoxIsHiddenExactlyWhateverZonesAndClassesSay) {
    const Clip clip =
        video("[[hide]]\nboxes = [[10, 100, 280, 40, 40], [20, 200, 280, 40, 40]]",
              "-p \"zone=keep=inside:polygon='0 0 9 0 9 9',redact=mode=fill:classes=face:shape=ellipse\"");
    const Box at_15{150, 280, 40, 40};
    EXPECT_EQ(black_share(clip.frames.at(15).picture, at_15), 1);
    EXPECT_NEAR(black_share(clip.frames.at(15).picture, at_15.grown(0.5)), 0.25, 0.01);
    for (const int frame : {9, 21})
        EXPECT_EQ(black_share(clip.frames.at(frame).picture, {0, 260, 640, 80}), 0);
}

TEST_F(Edited, ResultsListEveryCoverAndADismissedOneIsGone) {
    shell(folder, "echo 21,-1,500,20,40,40,1 >> three.txt");
    const auto covers_in = [&](const std::string& edits) {
        EXPECT_EQ(process(edits, hide_all + "--set redact.list=true --results r.jsonl").status, 0);
        std::multiset<int> causes;
        for (const auto& cover :
             json_lines(folder.read("r.jsonl")).at(22).value("covers", nlohmann::json::array()))
            causes.insert(cover.contains("track") ? -1 : cover.value("frame", 0));
        return causes;
    };
    EXPECT_EQ(covers_in("").count(20), 1U);
    EXPECT_EQ(covers_in("[[mask]]\nbox = [1, 1, 5, 5]").count(0), 1U);
    const auto left = covers_in("[[dismiss]]\nframe = 20\nat = [520, 40]");
    EXPECT_THAT(left, testing::AllOf(testing::Each(-1), testing::Not(testing::IsEmpty())));
}

class TwoShots : public Edited {
protected:
    /// Each has somebody in a place of their own, who is detected only where their shot is the stronger.
    void join(const std::string& how, int last_of_first, int first_of_second) {
        FFMPEG(folder,
               "-y -i $SAMPLE -filter_complex \"[0]fps=25,scale=640:360,lutyuv=y=val/2+80,split[a][b];"
               "[a]trim=0:3[c];[b]trim=3:6,setpts=PTS-STARTPTS,fps=25,crop=300:180,hflip,vflip,scale=640:360["
               "d];[c][d]" +
                   how + "\" -c:v ffv1 three.mkv");
        Truth truth;
        for (int frame = 0; frame <= last_of_first; ++frame) truth[frame] = {{first, 1}};
        for (int frame = first_of_second; frame < 125; ++frame) truth[frame] = {{second, 1}};
        folder.write("three.txt", detections_text(truth));
    }

    const Box first{100, 100, 60, 60}, second{400, 100, 60, 60};
};

TEST_F(TwoShots, NoCoverReachesAcrossAHardCut) {
    join("concat", 74, 75);
    for (const std::string& edits : {std::string(), std::string("[[split]]\nframe = 5\nat = [130, 130]")}) {
        const Clip clip = video(edits, hide_all);
        for (int frame = 70; frame < 80; ++frame) {
            EXPECT_EQ(black_share(clip.frames.at(frame).picture, first), frame < 75 ? 1 : 0) << frame;
            EXPECT_EQ(black_share(clip.frames.at(frame).picture, second), frame < 75 ? 0 : 1) << frame;
        }
    }
}

TEST_F(TwoShots, BothShotsCoversStayThroughADissolve) {
    join("xfade=duration=0.8:offset=2,format=yuv420p", 58, 62);
    const Clip clip = video("", hide_all);
    for (int frame = 52; frame <= 68; ++frame)
        for (const Box& box : {first, second})
            EXPECT_EQ(black_share(clip.frames.at(frame).picture, box), 1) << frame;
    EXPECT_EQ(black_share(clip.frames.at(30).picture, second), 0);
    EXPECT_EQ(black_share(clip.frames.at(95).picture, first), 0);
}

TEST_F(Edited, APartIsTheSameAsThoseFramesOfTheWhole) {
    for (const std::string& edits : {keep_first, std::string()}) {
        const Clip whole = video(edits, hide_all);
        const Clip part = video(edits, hide_all + "--start 2 --end 3");
        ASSERT_EQ(part.frames.size(), 10U);
        for (size_t i = 0; i < part.frames.size(); ++i)
            EXPECT_TRUE(images_near(part.frames[i].picture, whole.frames[20 + i].picture)) << i;
    }
}

TEST_F(Edited, APasserByIsCoveredInFrontOfAKeptPersonButNoLonger) {
    Truth truth;
    for (int frame = 0; frame < 50; ++frame) truth[frame] = {{{300, 100, 60, 120}, 1}};
    for (int frame = 0; frame < 30; ++frame) truth[frame].push_back({{20.0 * frame, 90, 50, 140}, 1});
    folder.write("three.txt", detections_text(truth));
    const Clip clip = video("[[keep]]\nframe = 0\nat = [330, 160]",
                            hide_all + "--set redact.padding=0 --set track.appearance=0");
    EXPECT_EQ(black_share(clip.frames.at(12).picture, {300, 100, 60, 120}), 0);
    EXPECT_EQ(black_share(clip.frames.at(12).picture, {180, 90, 120, 140}), 1);
    EXPECT_EQ(black_share(clip.frames.at(14).picture, {280, 90, 50, 140}), 1);
}

TEST_F(Edited, AMuteIsInTheInputsTimeAlsoForAPart) {
    const Outcome outcome = process("[[mute]]\nstart = 2\nend = 3", "-p gray --start 1 -o out.mp4");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(loudest(folder, "out.mp4", 0.9, 0.97), 1000);
    EXPECT_LT(loudest(folder, "out.mp4", 1.03, 1.97), 10);
    EXPECT_GT(loudest(folder, "out.mp4", 2.03, 2.1), 1000);
    process("", "-p gray --no-audio -o out.mp4");
    EXPECT_THAT(shell(folder, "ffmpeg -i out.mp4").err,
                testing::AllOf(HasSubstr("Video:"), testing::Not(HasSubstr("Audio:"))));
}

TEST_F(Edited, TheSummaryRecordsTheInputTheChainAndTheEdits) {
    process(keep_first, hide_all + "--summary s.json --results r.jsonl");
    const auto summary = nlohmann::json::parse(folder.read("s.json"));
    EXPECT_EQ(summary["input_sha256"], shell(folder, "sha256sum three.mkv").out.substr(0, 64));
    EXPECT_EQ(summary["edits"]["keep"][0]["at"], nlohmann::json({100, 60}));
    EXPECT_EQ(summary["preset"]["stage"].size(), 3U);
    EXPECT_THAT(lines_of(folder.read("r.jsonl")).at(0), HasSubstr(R"("track":1,"kept":true})"));
    EXPECT_EQ(shell(folder, "framelane process three.mkv -p import=file=r.jsonl").status, 0);
}

TEST_F(Edited, ThoseOfAnotherVideoAreAnError) {
    const Outcome outcome =
        process("video = { name = 'other.mp4', digest = '0' }\n" + keep_first, hide_all + "-o out.mp4");
    EXPECT_THAT(outcome.err, HasSubstr("error: the edits were made for another video, other.mp4"));
    EXPECT_FALSE(exists(folder / "out.mp4"));
}

TEST_F(Edited, ThoseBesideTheInputHideAndMuteUnaskedButKeepNobody) {
    folder.write("three.mkv.edits.toml",
                 keep_first + "[[mask]]\nbox = [500, 20, 40, 40]\n[[mute]]\nstart = 2\nend = 3");
    folder.write("site.toml", "[[mask]]\nbox = [1, 1, 9, 9]");
    // Whether the mask is hidden, the kept figure is hidden, and the sound is muted.
    const auto effects = [&](const std::string& options) {
        const Outcome outcome =
            shell(folder, "framelane process three.mkv -y --no-overlay -o out.mkv " + options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const HostImage picture = read_clip(folder / "out.mkv").frames.at(10).picture;
        return std::tuple(black_share(picture, {502, 22, 36, 36}) == 1,
                          black_share(picture, figure_at(0, 10)) == 1,
                          loudest(folder, "out.mkv", 2.1, 2.9) < 10);
    };
    EXPECT_EQ(effects(hide_all), std::tuple(true, true, true));
    EXPECT_EQ(effects(hide_all + "--edits site.toml"), std::tuple(true, true, true));
    EXPECT_EQ(effects(hide_all + "--edits three.mkv.edits.toml"), std::tuple(true, false, true));
    EXPECT_EQ(effects(hide_all + "--no-edits"), std::tuple(false, true, false));
    EXPECT_EQ(effects("-p redact=mode=fill"), std::tuple(true, false, true));
    EXPECT_EQ(effects("-p source"), std::tuple(false, false, true));
}

TEST_F(Edited, InABatchEachInputHasItsOwnAndABadFileFailsOnlyThat) {
    shell(folder, "cp three.mkv plain.mkv; cp three.mkv bad.mkv");
    folder.write("three.mkv.edits.toml", "[[mask]]\nbox = [500, 20, 40, 40]");
    folder.write("bad.mkv.edits.toml", "[[mask]]\nbox = 3");
    const Outcome outcome = shell(
        folder, "framelane process three.mkv plain.mkv bad.mkv --frames 1 -o 'out/{name}.png' " + hide_all);
    EXPECT_THAT(outcome.err, HasSubstr("bad.mkv.edits.toml:2: box is"));
    EXPECT_EQ(shell(folder, "ls out").out, "plain.png\nthree.png\n");
    EXPECT_EQ(black_share(read_clip(folder / "out/three.png").frames.at(0).picture, {500, 20, 40, 40}), 1);
    EXPECT_EQ(black_share(read_clip(folder / "out/plain.png").frames.at(0).picture, {500, 20, 40, 40}), 0);
}

TEST_F(Edited, ThoseThatWouldMissThePictureOrTheSoundAreAnError) {
    for (const auto& [edits, message] :
         {std::pair{"[[mask]]\nbox = [700, 2, 3, 4]", "lies outside the picture of 640x360"},
          {"[[hide]]\nboxes = [[5, 700, 2, 3, 4]]", "lies outside the picture of 640x360"},
          {"[[hide]]\nboxes = [[50, 1, 2, 3, 4]]", "the last frame is 49"},
          {"[[mute]]\nstart = 200\nend = 300", "the video ends at 5.0 s"}}) {
        const Outcome outcome = process(edits, hide_all + "-o out.mp4");
        EXPECT_EQ(outcome.status, 1) << edits;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_F(Edited, AMuteIsInAPlayersTimeAndOneOfVersion1InBoth) {
    FFMPEG(folder, "-itsoffset 1 -i three.mkv -i three.mkv -map 0:v -map 1:a -c copy late.mkv");
    shell(folder, "mv late.mkv three.mkv");
    for (const int version : {1, 2}) {
        process(fmt::format("version = {}\n[[mute]]\nstart = 2\nend = 2.5", version), "-p gray -o out.mp4");
        EXPECT_LT(loudest(folder, "out.mp4", 1.03, 1.47), 10) << version;
        EXPECT_GT(loudest(folder, "out.mp4", 1.6, 1.9), 1000) << version;
        EXPECT_EQ(loudest(folder, "out.mp4", 2.03, 2.47) < 10, version == 1);
    }
}

TEST_F(Edited, WhatWouldBeLostOrIgnoredIsRefused) {
    const std::string mask = "[[mask]]\nbox = [1, 2, 3, 4]";
    EXPECT_THAT(process(mask, "-p gray -o out.mp4").err, HasSubstr("error: the edits hide something"));
    EXPECT_THAT(process(keep_first, hide_all + "--live on").err, HasSubstr("need a file"));
    EXPECT_THAT(process(keep_first, hide_all + "$SAMPLE").err, HasSubstr("belong to one video"));
    EXPECT_EQ(process(mask, "-p redact --summary e.toml").status, 2);
    EXPECT_EQ(folder.read("e.toml"), mask);
}

TEST_F(Edited, ResumeNoticesOtherEdits) {
    const std::string options = hide_all + "--results r.jsonl --resume";
    process(keep_first, options);
    EXPECT_THAT(process("seen = [5]\n" + keep_first, options).err, testing::Not(HasSubstr("came from")));
    EXPECT_THAT(process("", options).err, HasSubstr("came from another chain"));
}

}  // namespace
}  // namespace framelane::test
