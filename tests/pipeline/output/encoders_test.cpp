// Several encoders on one file, and what reaches an encoder.
#include <fmt/format.h>

#include <csignal>

#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/output/video/frame_exporter.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Encoders);

/// Each packet's stream and times in the order of showing, and for sound its checksum.
std::string timeline_of(const Scratch& folder, const std::string& file) {
    return shell(folder, fmt::format("ffmpeg -v error -i {} -c copy -f framemd5 - | awk -F, '/^0/ {{print "
                                     "$1, $3}} /^1/' | sort",
                                     file))
        .out;
}

TEST_P(Encoders, GiveTheFramesTimesAndSoundOfOne) {
    const Scratch folder;
    FFMPEG(
        folder,
        "-f lavfi -i testsrc2=size=192x108:rate=25:duration=11 -f lavfi -i sine=duration=11.3 "
        "-vf 'setpts=(N+N*N/900)/25/TB' -fps_mode passthrough -enc_time_base:v 1:1000 -t 11.3 -g 25 in.mkv");
    const auto input = read_clip(backend(), {.name = folder / "in.mkv", .start = 0.5}).frames;
    for (const char* extension : {"mp4", "mkv", "ts", "avi"}) {
        SCOPED_TRACE(extension);
        const std::string one = fmt::format("one.{}", extension), three = fmt::format("three.{}", extension);
        const Outcome outcome = shell(
            folder,
            fmt::format(
                "{0} -o {1} --encoders 1 --decoders 1 && {0} -o {2} --encoders 3 --decoders 3",
                fmt::format("framelane process in.mkv -qp flip --start 0.5 --backend {}", backend().name()),
                one, three));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(outcome.err, "");
        EXPECT_EQ(timeline_of(folder, three), timeline_of(folder, one));
        const Clip expected = read_clip(folder / one), written = read_clip(folder / three);
        EXPECT_THAT(written.warnings, testing::IsEmpty());
        ASSERT_GT(expected.frames.size(), 200U);
        ASSERT_EQ(written.frames.size(), expected.frames.size());
        for (size_t i = 0; i < written.frames.size(); ++i) {
            EXPECT_LT(mean_error(written.frames[i].picture, expected.frames[i].picture), 2.5) << i;
            EXPECT_NEAR(written.frames[i].time, input.at(i).time - input.front().time, 0.005) << i;
        }
    }
}

TEST_P(Encoders, ShareTheLastRoundEvenly) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i testsrc2=size=192x108:rate=25 -frames:v 225 in.mkv");
    const Outcome outcome = shell(
        folder,
        fmt::format(
            "framelane process in.mkv -qp flip --backend {} --encoders 3 -o out.mkv && "
            "ffprobe -v error -show_entries packet=flags -of csv out.mkv | grep -n K | cut -d: -f1 | xargs",
            backend().name()));
    EXPECT_EQ(outcome.out, "1 51 101 151 176 201\n") << outcome.err;
}

TEST_P(Encoders, LookAsFarAheadAtLowFrameRates) {
    const Scratch folder;
    for (const int rate : {1, 10}) {
        FFMPEG(folder, fmt::format("-y -f lavfi -i testsrc2=size=192x108:rate={} -frames:v 70 in.mkv", rate));
        const Outcome outcome = shell(
            folder, fmt::format("framelane process in.mkv -qyp flip --backend {} --encoders 3 -o out.mkv",
                                backend().name()));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(read_clip(folder / "out.mkv").frames.size(), 70U);
        // x264 writes its settings into the stream, and never looks further than to the next key frame.
        EXPECT_THAT(folder.read("out.mkv"),
                    testing::HasSubstr(fmt::format("rc_lookahead={} ", std::min(2 * rate, 10))));
    }
}

TEST_P(Encoders, AKilledRunLeavesAVideoWithItsSound) {
    const Scratch folder;
    FFMPEG(folder,
           "-f lavfi -i testsrc2=size=192x108:rate=25:duration=4 -f lavfi -i sine=duration=4 short.mkv");
    FFMPEG(folder, "-stream_loop 400 -i short.mkv -c copy in.mkv");
    Process run(
        folder,
        fmt::format(
            "exec framelane process in.mkv -qp flip --backend {} --encoders 3 -o out.mp4 --results r.jsonl",
            backend().name()));
    ASSERT_TRUE(eventually([&] { return lines_of(folder.read("r.jsonl")).size() > 600; }));
    run.signal(SIGKILL);
    ASSERT_EQ(run.wait().status, 128 + SIGKILL);

    constexpr size_t segment = 50, bound = (2 * 3 + 1) * segment;
    const size_t frames = read_clip(folder / "out.mp4").frames.size();
    EXPECT_GE(frames + bound, lines_of(folder.read("r.jsonl")).size());
    const std::string last_sound = shell(folder,
                                         "ffprobe -v error -select_streams a -show_entries packet=pts_time "
                                         "-of csv=p=0 out.mp4 | grep . | tail -1")
                                       .out;
    EXPECT_NEAR(std::stod(last_sound), static_cast<double>(frames) / 25, 1);
}

TEST_P(Encoders, SayWhenThereIsOnlyOne) {
    const Scratch folder;
    for (const char* options : {"-o a.mp4 --bitrate 1M", "-o b.mkv --codec ffv1"})
        EXPECT_THAT(
            shell(folder,
                  fmt::format("framelane process $SAMPLE -p flip --frames 2 --encoders 2 --backend {} {}",
                              backend().name(), options))
                .err,
            testing::HasSubstr("--encoders does nothing"));
}

TEST_P(Encoders, GetTheDecodedSamplesWhereThePictureIsUntouched) {
    const Scratch folder;
    constexpr Size size{64, 48};
    constexpr Rect painted{8, 8, 16, 16};
    // Many of these colours lie outside RGB, so a conversion there and back would change them.
    const HostImage samples = noise({size.width, size.height * 3 / 2}, 1);
    std::string bytes(samples.bytes.begin(), samples.bytes.end());
    for (char& luma : std::span(bytes).first(size.area())) luma |= 64;
    // Below black.
    for (int y = 0; y < 4; ++y) bytes.replace(static_cast<size_t>(y) * size.width, 4, "\1\5\3\7");
    for (const int plane : {4, 5})
        for (int y = 0; y < 2; ++y)
            bytes.replace(size.area() * plane / 4 + y * size.width / 2, 2, "\x80\x80");
    const auto path = folder.write("in.y4m", "YUV4MPEG2 W64 H48 F25:1 C420mpeg2\nFRAME\n" + bytes);

    VideoReader reader({.name = path}, backend(), {}, {});
    Frame frame(reader.next());
    const Picture edited = copied(backend(), frame.picture(backend()));
    fill(backend(), edited.crop(painted), 255);
    frame.set_picture(edited, Mapping{});
    const AvCodec encoder(avcodec_alloc_context3(nullptr));
    encoder->width = size.width;
    encoder->height = size.height;
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    const auto rendered = [&] {
        return FrameExporter(backend(), false).render_for(*encoder, frame, VideoPicture::usual(size));
    };
    EXPECT_EQ(rendered()->data[0][1], 5);
    frame.has_black_covers = true;
    const AvFrame out = rendered();
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) {
            const auto decoded = [&](int64_t at) { return static_cast<uint8_t>(bytes[at]); };
            const bool is_black = x < 4 && y < 4,
                       is_painted =
                           !intersection({x - painted.x, y - painted.y, 1, 1}, painted.size()).empty();
            const int chroma = y / 2 * (size.width / 2) + x / 2;
            ASSERT_EQ(out->data[0][y * out->linesize[0] + x], is_black     ? 16
                                                              : is_painted ? 235
                                                                           : decoded(y * size.width + x))
                << x << ' ' << y;
            for (const int plane : {1, 2})
                ASSERT_EQ(out->data[plane][y / 2 * out->linesize[plane] + x / 2],
                          is_painted ? 128 : decoded(size.area() * (3 + plane) / 4 + chroma));
        }
}

}  // namespace
}  // namespace framelane::test
