// Several videos at once, segments, playlists and pipes.
#include <fmt/format.h>

#include <csignal>

#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

class Segments : public testing::Test {
protected:
    void SetUp() override {
        FFMPEG(folder,
               "-f lavfi -i testsrc2=160x96:25:d=7 -f lavfi -i sine=d=7:beep_factor=4 -c:a aac in.mp4");
    }

    Outcome process(const std::string& arguments) const {
        return shell(folder, "framelane process in.mp4 -p source " + arguments);
    }

    /// Of all the frames, and of all the samples, with those that pad the last packet.
    std::string digests(const std::string& input) const {
        const Outcome outcome = shell(folder, fmt::format("ffmpeg -v error -flags2 +skip_manual {} -map 0:v "
                                                          "-fps_mode passthrough -f md5 - -map 0:a -f md5 -",
                                                          input));
        EXPECT_EQ(lines_of(outcome.out).size(), 2U) << input << outcome.err;
        return outcome.out;
    }

    Scratch folder;
};

TEST_F(Segments, JoinToTheSingleFileAndEachPlaysAlone) {
    const Outcome outcome = process(
        "-o one.mp4 -o 'a{segment}.mp4' -o 'b{time}.mkv' -o 'c{segment}.ts' -o hls/live.m3u8 --segment 3s");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const std::string whole = digests("-i one.mp4");
    for (const char* pattern : {"a*.mp4", "b*.mkv"}) {
        shell(folder, fmt::format("ls {} | sed 's/^/file /' >list", pattern));
        EXPECT_EQ(digests("-f concat -i list"), whole) << pattern;
    }
    shell(folder, "cat c*.ts >all.ts");
    EXPECT_EQ(digests("-i all.ts"), whole);
    EXPECT_EQ(digests("-i hls/live.m3u8"), whole);

    for (const auto& [name, frames] : {std::pair{"a000001.mp4", 75},
                                       {"a000003.mp4", 25},
                                       {"b00-00-03.mkv", 75},
                                       {"c000002.ts", 75},
                                       {"hls/live-000002.ts", 50}}) {
        const Clip clip = read_clip(folder / name);
        EXPECT_EQ(std::ssize(clip.frames), frames) << name;
        EXPECT_THAT(clip.warnings, testing::IsEmpty()) << name;
    }
}

TEST_F(Segments, AfterAKillAllButTheLastAreWhole) {
    Process run(folder,
                "exec framelane process in.mp4 --live on -p source --segment 1s -o 'a{segment}.mp4' "
                "--results r.jsonl");
    ASSERT_TRUE(eventually([&] { return exists(folder / "a000003.mp4"); })) << run.err();
    run.signal(SIGKILL);
    run.wait();
    const std::vector<std::string> results = lines_of(folder.read("r.jsonl"));
    const auto is_in_two_seconds = [](const std::string& line) {
        return std::stod(line.substr(line.find("time") + 6)) < 2;
    };
    size_t frames = 0;
    for (const char* name : {"a000001.mp4", "a000002.mp4"}) {
        frames += read_clip(folder / name).frames.size();
        digests(std::string("-xerror -i ") + name);
    }
    EXPECT_EQ(frames, static_cast<size_t>(std::ranges::count_if(results, is_in_two_seconds)));
    EXPECT_TRUE(exists(folder / "a{segment}.mp4.incomplete"));
}

TEST_F(Segments, ReplaceNothingUnaskedAndNeverAnInput) {
    for (const auto& [output, file] : {std::pair{"'a{segment}.mp4'", "a000002.mp4"},
                                       {"b.m3u8", "b-000002.ts"},
                                       {"'c{time}.mp4'", "c00-00-03.mp4"}}) {
        copy_file(folder / "in.mp4", folder / file);
        EXPECT_THAT(process(std::string("--segment 3s -o ") + output).err,
                    HasSubstr(std::string(file) + " exists"));
        EXPECT_NE(
            shell(folder, fmt::format("framelane process {} -p source -y --segment 3s -o {}", file, output))
                .status,
            0);
        EXPECT_TRUE(folder.read(file) == folder.read("in.mp4")) << file;
    }
    EXPECT_EQ(process("--segment 3s -o plain.mp4").status, 2);
}

TEST_F(Segments, StandardOutputHasTheVideoInTheFormatAskedFor) {
    ASSERT_EQ(process("-o one.mp4 -o - >piped").status, 0);
    EXPECT_THAT(folder.read("piped").substr(0, 64), HasSubstr("matroska"));
    EXPECT_EQ(digests("-i piped"), digests("-i one.mp4"));
    ASSERT_EQ(process("-o - --output-format mpegts --no-audio | cat >piped").status, 0);
    EXPECT_EQ(folder.read("piped").size() % 188, 0U);
    EXPECT_EQ(read_clip(folder / "piped").frames.size(), 175U);
    EXPECT_EQ(process("-o - --results -").status, 2);
}

TEST_F(Segments, ABitRateSetsTheSize) {
    for (const int thousands : {40, 160}) {
        ASSERT_EQ(process(fmt::format("-y --no-audio -o rate.mkv --bitrate {}k", thousands)).status, 0);
        EXPECT_NEAR(static_cast<double>(folder.read("rate.mkv").size()) * 8 / 7 / 1000, thousands,
                    0.25 * thousands);
    }
}

TEST_F(Segments, APipeThatNobodyReadsStallsNoLiveChain) {
    FFMPEG(folder, "-f lavfi -i testsrc2=320x240:25:d=2,noise=alls=30:allf=t -qp 10 noisy.mp4");
    const Outcome outcome = shell(folder,
                                  "mkfifo stuck; exec 3<>stuck; framelane process noisy.mp4 --live on "
                                  "--timeout 0.5 -p source -o - -o beside.mkv --summary s.json >stuck");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("frames were not delivered"));
    EXPECT_THAT(folder.read("s.json"), HasSubstr("\"undelivered\""));
    EXPECT_GT(read_clip(folder / "beside.mkv").frames.back().time, 1.9);
}

}  // namespace
}  // namespace framelane::test
