// Durations and clock times are the true ones, or are refused.
#include "kernels/devices.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class TrueTimes : public testing::Test {
protected:
    Outcome process(const std::string& arguments) const {
        return shell(folder, "TZ=CET-1CEST,M3.5.0,M10.5.0/3 framelane process -y " + arguments);
    }

    /// Somebody crosses the middle of a picture of 64x48 once in every two frames.
    void write_crossings(int frames) const {
        std::string rows;
        for (int frame = 0; frame < frames; ++frame)
            rows += fmt::format("{},{},{},10,10,24,1\n", frame + 1, frame / 2 + 1, frame % 2 == 0 ? 5 : 45);
        folder.write("b.txt", rows);
    }

    Scratch folder;
};

TEST_F(TrueTimes, ARecordersPauseStaysInTheClockAlsoAfterASeek) {
    FFMPEG(folder,
           "-f lavfi -i testsrc2=s=64x48:r=10:d=6 -vf \"setpts='PTS+gte(N,20)*600/TB'\" -fps_mode "
           "passthrough -c:v libx264 -g 10 in.ts");
    const auto backend = open_cpu_backend(1);
    VideoReader reader({.name = folder / "in.ts", .clock = ClockTime(), .will_seek = true}, *backend, {}, {});
    for (const int64_t index : {45, 5, 59, 19, 32, 20}) {
        reader.seek({.index = index});
        const SourcePointer frame = reader.next();
        const double time = static_cast<double>(index) / 10;
        EXPECT_NEAR(frame->time, time, 0.01);
        EXPECT_NEAR(std::chrono::duration<double>(frame->clock.value().time_since_epoch()).count(),
                    time + (index >= 20 ? 600 : 0), 0.01);
    }
    EXPECT_THAT(process("in.ts -p source --start 4 --frames 1 --clock 2026-03-01T08:00 --results -").out,
                HasSubstr("T08:10:04"));
}

TEST_F(TrueTimes, AStreamWithoutARateNeedsOneForDurations) {
    FFMPEG(folder,
           "-f lavfi -i testsrc2=s=64x48:r=10:d=4 -c:v libx264 stated.h264 -c:v mjpeg bare.mjpeg -frames:v 1 "
           "still.jpg");
    std::string rows;
    for (int frame = 1; frame <= 40; ++frame) rows += fmt::format("{},1,5,5,20,30,1\n", frame);
    folder.write("b.txt", rows);
    const std::string stay = " -p import=file=b.txt,zone --events -";
    for (const std::string& asking : {stay, std::string(" -p source --clock 2026-03-01T08:00")})
        EXPECT_THAT(process("bare.mjpeg" + asking).err, testing::ContainsRegex("error: .*--input-rate"));
    EXPECT_THAT(process("bare.mjpeg -p source").err,
                AllOf(HasSubstr("25 fps is a guess"), Not(HasSubstr("error"))));
    for (const std::string input : {"bare.mjpeg --input-rate 10", "stated.h264"}) {
        const Outcome outcome = process(input + stay);
        EXPECT_THAT(outcome.err, Not(HasSubstr("guess")));
        EXPECT_EQ(json_lines(outcome.out).at(1)["seconds"], 4) << input;
    }
    EXPECT_THAT(process("still.jpg" + stay).err, Not(HasSubstr("guess")));
}

TEST_F(TrueTimes, TheRepeatedHourOfAutumnHasItsOwnBar) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:r=1/600:d=18000 -c:v ffv1 in.mkv");
    write_crossings(30);
    process("in.mkv -p import=file=b.txt,count --clock 2026-10-25T00:00 --every 1h --report r.html");
    EXPECT_THAT(folder.read("r.html"),
                AllOf(HasSubstr("<title>02:00, forward: 3<"), HasSubstr("<title>02:00 again, forward: 3<"),
                      HasSubstr("<title>03:00, forward: 3<")));
}

TEST_F(TrueTimes, WeeksBeginOnMondays) {
    FFMPEG(folder, "-f lavfi -i color=s=64x48:d=1 -frames:v 20 %d.png");
    write_crossings(20);
    process(
        "%d.png --input-option framerate=1/86400 -p import=file=b.txt,count --clock 2026-01-01T08:00 --every "
        "7d --totals t.csv --report r.html");
    EXPECT_THAT(lines_of(folder.read("t.csv")).at(2), testing::StartsWith("2026-01-05T00:00:00+01:00,"));
    EXPECT_THAT(folder.read("r.html"), HasSubstr("<title>Mon 12 Jan, forward"));
}

}  // namespace
}  // namespace framelane::test
