// Sound tracks, subtitles and chapters are kept, or their loss is said.
#include <fmt/format.h>

#include <csignal>

#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Tracks : public testing::Test {
protected:
    void make_film() {
        folder.write("words.srt",
                     "1\n00:00:00,500 --> 00:00:01,500\nHello\n\n2\n00:00:02,000 --> 00:00:02,800\nGrüße\n");
        folder.write("chapters.txt",
                     ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=2\ntitle=One\n"
                     "[CHAPTER]\nTIMEBASE=1/1\nSTART=2\nEND=3\ntitle=Two\n");
        FFMPEG(folder,
               "-f lavfi -i color=s=64x48:d=3 -f lavfi -i sine=d=3 -i words.srt -i chapters.txt -map 0 -map "
               "1 -map 1 "
               "-map 2 -map_chapters 3 -c:a pcm_s16le -c:s srt -metadata:s:a:0 language=eng -metadata:s:a:1 "
               "language=spa "
               "-metadata:s:a:1 title=Anna -disposition:a:0 0 -disposition:a:1 default film.mkv");
    }

    std::string process(const std::string& arguments) const {
        const Outcome outcome = shell(folder, "framelane process -qy " + arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.err;
    }
    std::vector<std::string> probe(const std::string& arguments) const {
        return lines_of(
            shell(folder, "ffprobe -v error -of csv=p=0 " + arguments + " | grep -o '.*[^,]'").out);
    }
    double seconds_of_sound(const std::string& video) const {
        return std::stod(
                   shell(folder, "ffmpeg -v error -i " + video + " -vn -ac 1 -ar 1000 -f u8 - | wc -c").out) /
               1000;
    }

    Scratch folder;
};

#define MAKE_FILM() \
    make_film();    \
    if (IsSkipped() || HasFatalFailure()) return

TEST_F(Tracks, AllAreKeptAndCutToTheRange) {
    MAKE_FILM();
    for (const std::string video : {"out.mkv", "out.mp4", "out.mov", "out.webm"}) {
        SCOPED_TRACE(video);
        EXPECT_EQ(process("film.mkv -p gray --start 1 -o " + video), "");
        EXPECT_THAT(
            probe("-select_streams a -show_entries stream_disposition=default:stream_tags=language " + video),
            ElementsAre("1,spa", "0,eng"));
        EXPECT_THAT(probe("-show_entries chapter=start_time:chapter_tags=title " + video),
                    ElementsAre("0.000000,One", "1.000000,Two"));
        // Matroska moves everything on by the delay of the sound's encoder.
        EXPECT_THAT(shell(folder, "ffmpeg -v error -i " + video + " -f srt -").out,
                    testing::ContainsRegex(
                        "00,0.. --> 00:00:00,5..\nHello\n\n2\n00:00:01,0.. --> 00:00:01,8..\nGrüße"));
    }
    EXPECT_EQ(process("out.mp4 -p gray -o again.mkv"), "");
    EXPECT_THAT(shell(folder, "ffmpeg -v error -i again.mkv -f srt -").out, HasSubstr("Grüße"));
}

TEST_F(Tracks, WhatAContainerDoesNotTakeIsSaidOnce) {
    MAKE_FILM();
    for (const std::string video : {"out.avi", "out.ts"}) {
        EXPECT_THAT(lines_of(process("film.mkv -p gray -o " + video)),
                    ElementsAre(AllOf(HasSubstr("subtitle track 1"), HasSubstr("chapters"))));
        EXPECT_NEAR(seconds_of_sound(video), 3, 0.06);
    }
}

TEST_F(Tracks, ARedactionKeepsOnlyTheMainSound) {
    MAKE_FILM();
    folder.write("boxes.txt", "1,1,10,10,20,20,1\n75,1,10,10,20,20,1\n");
    EXPECT_THAT(process("film.mkv -p import=file=boxes.txt,redact --no-overlay -o out.mkv"),
                HasSubstr("sound track 1 [eng], subtitle track 1, the chapters (the chain redacts)"));
    EXPECT_THAT(probe("-show_entries stream=codec_type:stream_tags=language,title:chapter=id out.mkv"),
                ElementsAre("video", "audio,spa"));
}

TEST_F(Tracks, AmongEqualsTheFirstIsTheMainSound) {
    FFMPEG(folder,
           "-f lavfi -i color=s=64x48:d=1 -f lavfi -i sine=d=1 -map 0 -map 1 -map 1 -ac:a:1 2 -disposition:a "
           "default in.mp4");
    process("in.mp4 -p gray -o out.mp4");
    EXPECT_THAT(probe("-select_streams a -show_entries stream=channels out.mp4"), ElementsAre("1", "2"));
}

TEST_F(Tracks, OneThatCannotBeDecodedGivesWay) {
    FFMPEG(folder,
           "-f lavfi -i color=s=64x48:d=1 -f lavfi -i sine=d=1 -map 0 -map 1 -map 1 -c:a:0 flac -c:a:1 aac "
           "in.mkv");
    shell(folder, "LC_ALL=C sed -i s/A_FLAC/A_WHAT/ in.mkv");
    EXPECT_THAT(process("in.mkv -p gray -o out.mp4"), HasSubstr("left out of the video: sound track 1"));
    EXPECT_NEAR(seconds_of_sound("out.mp4"), 1, 0.06);
}

TEST_F(Tracks, SoundOutlastsThePictureUnlessTheRunIsLimited) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:d=1 -f lavfi -i sine=d=5 in.mp4");
    for (const std::string video : {"out.mp4", "out.webm", "out.avi"})
        for (const auto& [limit, seconds] : {std::pair("", 5.0), {"--end 3", 3.0}, {"--frames 10", 0.4}}) {
            process(fmt::format("in.mp4 -p gray {} -o {}", limit, video));
            EXPECT_NEAR(seconds_of_sound(video), seconds, 0.06) << video << limit;
        }
}

TEST_F(Tracks, SurroundSoundKeepsItsChannels) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:d=0.4 -f lavfi -i sine=d=0.4 -ac 6 -c:a flac in.mkv");
    for (const std::string video : {"out.mp4", "out.webm"}) {
        process("in.mkv -p gray -o " + video);
        EXPECT_THAT(probe("-select_streams a -show_entries stream=channels " + video), ElementsAre("6"));
    }
}

TEST_F(Tracks, CopiedSoundIsUnchangedDespiteJitter) {
    FFMPEG(folder,
           "-f lavfi -i color=s=64x48:d=3 -f lavfi -i sine=d=3:r=16000 -c:a aac -bsf:a "
           "'setts=ts=TS+mod(N*7\\,5)*12' in.mkv");
    process("in.mkv -p gray -o out.mp4");
    const std::string sizes = "-select_streams a -show_entries packet=size ";
    const std::vector<std::string> before = probe(sizes + "in.mkv"), after = probe(sizes + "out.mp4");
    constexpr int compared = 40;
    const auto last_of = [](const std::vector<std::string>& all) {
        return std::vector(all.end() - compared, all.end());
    };
    ASSERT_GT(after.size(), compared);
    EXPECT_EQ(last_of(after), last_of(before));
}

TEST_F(Tracks, CopiedSoundLosesNothingAtItsStart) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:d=1 -f lavfi -i sine=d=1 -c:a aac in.mp4");
    const auto samples_of = [&](const std::string& file) {
        return shell(folder, "ffmpeg -v error -i " + file + " -f s16le -").out.size() / 2;
    };
    for (const std::string video : {"out.mp4", "out.mkv", "out.ts"}) {
        process("in.mp4 -p gray -o " + video);
        EXPECT_GE(samples_of(video), 44100U) << video;
    }
}

TEST_F(Tracks, ABroadcastKeepsItsOwnProgramsSound) {
    FFMPEG(folder,
           "-f lavfi -i color=s=64x48:d=1 -f lavfi -i color=s=128x96:d=1 -f lavfi -i sine=d=1 -map 0 -map 1 "
           "-map 2 -map 2 "
           "-c:v mpeg4 -c:a aac -ac:a:1 2 -program st=0:st=2 -program st=1:st=3 in.ts");
    EXPECT_THAT(process("in.ts -p gray -o out.mkv"), HasSubstr("a second video track"));
    EXPECT_THAT(probe("-show_entries stream=width,channels out.mkv"), ElementsAre("128", "2"));
}

TEST_F(Tracks, AnEvenRateStaysInAviAndALongPauseFits) {
    FFMPEG(folder,
           "-f lavfi -i color=s=64x48:r=30000/1001:d=2 even.mkv -vf 'setpts=PTS+gte(N\\,30)*3000/TB' "
           "-fps_mode passthrough paused.mkv");
    process("even.mkv -p gray -o even.avi");
    EXPECT_THAT(probe("-show_entries stream=time_base even.avi"), ElementsAre("1001/30000"));
    process("paused.mkv -p gray -o paused.avi");
    const std::vector<std::string> times = probe("-show_entries packet=dts_time paused.avi");
    ASSERT_EQ(times.size(), 60);
    EXPECT_NEAR(std::stod(times[30]), 3001.001, 0.01);
}

TEST_F(Tracks, AKilledMp4PlaysThoughItsSoundHadNotBegun) {
    SKIP_WITHOUT("filters", "sine");
    Process run(
        folder,
        "exec framelane process --live on --input-format lavfi "
        "'testsrc2=s=64x48[out0];sine,asetpts=PTS+1000/TB[out1]' -p gray --results r.jsonl -o out.mp4");
    ASSERT_TRUE(eventually(
        [&] { return exists(folder / "r.jsonl") && lines_of(folder.read("r.jsonl")).size() > 100; }));
    run.signal(SIGKILL);
    run.wait();
    EXPECT_GT(probe("-select_streams v -show_entries packet=size out.mp4").size(), 25);
}

}  // namespace
}  // namespace framelane::test
