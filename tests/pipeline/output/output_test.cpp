// Video output, and what is left of the outputs when a run is cut short.
#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

std::string probe(const Scratch& folder, const std::string& file, const std::string& entries) {
    return shell(folder,
                 fmt::format("ffprobe -v error -show_entries stream={} -of csv=p=0 {}", entries, file))
        .out;
}

TEST(VideoOutput, IsTaggedH264WithTheInputsTimesAndItsOddEdge) {
    const Scratch folder;
    FFMPEG(folder,
           "-i $SAMPLE -frames:v 12 -vf 'scale=767:575,setpts=(N+N*N)/10/TB+5/TB' -fps_mode passthrough -c:v "
           "ffv1 in.mkv");
    ASSERT_EQ(shell(folder, "framelane process in.mkv -p source -o out.mp4").status, 0);
    EXPECT_EQ(probe(folder, "out.mp4", "codec_name,width,height,pix_fmt,color_range,color_space,nb_frames"),
              "h264,768,576,yuv420p,tv,smpte170m,12\n");
    const auto in = read_clip(folder / "in.mkv").frames, out = read_clip(folder / "out.mp4").frames;
    ASSERT_EQ(out.size(), in.size());
    for (size_t i = 0; i < in.size(); ++i) {
        EXPECT_NEAR(out[i].time, in[i].time, 1e-4);
        const auto padded = [&](int x, int y, int c) {
            return in[i].picture.at(std::min(x, 766), std::min(y, 574), c);
        };
        EXPECT_LT(mean_error(out[i].picture, generate({768, 576}, 4, padded)), 3);
    }
}

struct FormatCase {
    std::string file, options;
    /// Any of these encoders will do, and ffprobe then names the codec and the container so.
    std::string encoders, codec, container;
};

void PrintTo(const FormatCase& format, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << format.file << " " << format.options;
}

class VideoFormats : public testing::TestWithParam<FormatCase> {};
INSTANTIATE_TEST_SUITE_P(, VideoFormats,
                         testing::ValuesIn(std::vector<FormatCase>{
                             {"v.mov", "", "libx264", "h264", "mov"},
                             {"v.mkv", "", "libx264", "h264", "matroska"},
                             {"v.ts", "", "libx264", "h264", "mpegts"},
                             {"v.avi", "", "libx264", "h264", "avi"},
                             {"v.webm", "", "libvpx-vp9", "vp9", "webm"},
                             {"v.mp4", "--codec hevc", "libx265", "hevc", "mp4"},
                             {"v.mkv", "--codec av1", "libsvtav1|libaom-av1", "av1", "matroska"},
                             {"v.mp4", "--quality low", "libx264", "h264", "mp4"},
                             {"v.mp4", "--pixel-format rgb --quality lossless", "libx264rgb", "h264", "mp4"},
                             {"v.webm", "--pixel-format rgb --quality lossless", "libvpx-vp9", "vp9", "webm"},
                             {"v.mkv", "--codec ffv1 --pixel-format rgb --quality lossless", "ffv1", "ffv1",
                              "matroska"},
                             {"%d.jpg", "", "mjpeg", "mjpeg", "image2"},
                             {"%d.bmp", "--quality lossless", "bmp", "bmp", "image2"}}));

TEST_P(VideoFormats, HoldThePictureInTheCodecAndContainerAskedFor) {
    const auto& [file, options, encoders, codec, container] = GetParam();
    SKIP_WITHOUT("encoders", encoders);
    const Scratch folder;
    const std::string command = "framelane process $SAMPLE -q --frames 4 -p resize=width=1280:height=96 -o ";
    const Outcome outcome =
        shell(folder, fmt::format("{0}exact/%d.png && {0}{1} {2}", command, file, options));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(probe(folder, file, "codec_name,width,height"), testing::StartsWith(codec + ",1280,96"));
    EXPECT_THAT(shell(folder, "ffprobe -v error -show_entries format=format_name -of csv=p=0 " + file).out,
                HasSubstr(container));

    const auto exact = read_clip(folder / "exact/%d.png").frames;
    const auto written = read_clip(folder / file).frames;
    ASSERT_EQ(written.size(), 4);
    for (size_t i = 0; i < 4; ++i) {
        const double error = mean_error(written[i].picture, exact[i].picture);
        EXPECT_LE(error, options.ends_with("lossless") ? 0 : 6);
        // The scene hardly moves, so that bound alone would pass a frame that is repeated or out of order.
        for (size_t other = 0; other < 4; ++other)
            EXPECT_LE(error, mean_error(written[i].picture, exact[other].picture))
                << i << " is nearer to " << other;
        EXPECT_NEAR(written[i].time, static_cast<double>(i) * (container == "image2" ? 0.04 : 0.1), 1e-3);
    }
}

/// Seconds from the first picture to the first loud sample, and to the last sample.
std::pair<double, double> beep_and_end(const Scratch& folder, const std::string& file) {
    const auto first_time = [&](const char* stream) {
        return std::stod(shell(folder, fmt::format("ffprobe -v error -select_streams {} -show_entries "
                                                   "frame=best_effort_timestamp_time -of csv=p=0 {}",
                                                   stream, file))
                             .out);
    };
    const std::string bytes =
        shell(folder, fmt::format("ffmpeg -v error -i {} -ac 1 -ar 8000 -f s16le -", file)).out;
    std::vector<int16_t> samples(bytes.size() / 2);
    std::memcpy(samples.data(), bytes.data(), 2 * samples.size());
    const auto loud = std::ranges::find_if(samples, [](int sample) { return std::abs(sample) > 5000; });
    const double offset = first_time("a") - first_time("v");
    return {offset + static_cast<double>(loud - samples.begin()) / 8000,
            offset + static_cast<double>(samples.size()) / 8000};
}

TEST(VideoOutput, AudioIsCarriedOverAndStaysInStepAfterAStart) {
    const Scratch folder;
    const std::pair<std::string, std::string> inputs[] = {
        {"in.mp4", "aac"}, {"in.ts", "aac"}, {"in.mkv", "pcm_mulaw"}};
    for (const auto& [input, codec] : inputs) {
        FFMPEG(folder, fmt::format("-f lavfi -i 'aevalsrc=sin(3000*t)*gte(t\\,3):d=5' -f lavfi -i "
                                   "testsrc2=s=64x48:d=5 -map 0 -map 1 -c:v libx264 -g 20 -c:a {} {}",
                                   codec, input));
        for (const char* output : {"out.mp4", "out.mkv", "out.webm", "out.ts"})
            for (const double start : {0.0, 2.2}) {
                SCOPED_TRACE(fmt::format("{} to {} from {}", input, output, start));
                const Outcome outcome =
                    shell(folder, fmt::format("framelane process {} -qy -p gray --start {} --end 4 -o {}",
                                              input, start, output));
                ASSERT_EQ(outcome.err, "");
                const auto [beep, end] = beep_and_end(folder, output);
                EXPECT_NEAR(beep, 3 - start, 0.01);
                EXPECT_NEAR(end, 4 - start, 0.06);
            }
    }
    ASSERT_EQ(shell(folder, "framelane process $SAMPLE -p gray --frames 2 -o silent.mp4").status, 0);
    EXPECT_EQ(probe(folder, "silent.mp4", "codec_type"), "video\n");
}

size_t whole_json_lines(const std::string& text) {
    EXPECT_TRUE(text.ends_with('\n'));
    const auto lines = lines_of(text);
    return std::ranges::count_if(
        lines, [](const std::string& line) { return nlohmann::json::parse(line).contains("frame"); });
}

class CutShort : public testing::TestWithParam<std::tuple<int, std::string>> {};
INSTANTIATE_TEST_SUITE_P(, CutShort,
                         testing::Combine(testing::Values(SIGINT, SIGTERM, SIGKILL),
                                          testing::Values("v.mp4", "v.mkv")));

TEST_P(CutShort, TheVideoPlaysAndTheResultsAreWholeLines) {
    const auto& [signal, video] = GetParam();
    const Scratch folder;
    Process run(folder,
                "exec framelane process --input-format lavfi testsrc2=s=320x240:r=25 -p histogram --results "
                "r.jsonl --summary s.json -o " +
                    video);
    ASSERT_TRUE(eventually([&] { return std::ranges::count(folder.read("r.jsonl"), '\n') > 150; }))
        << run.err();
    run.signal(signal);
    EXPECT_EQ(run.wait().status, signal == SIGKILL ? 137 : 130);

    // The kernel may cut a write to a file at the end of a page when it kills a process.
    std::string results = folder.read("r.jsonl");
    if (signal == SIGKILL && results.size() % 4096 == 0) results.erase(results.rfind('\n') + 1);
    const size_t lines = whole_json_lines(results), frames = read_clip(folder / video).frames.size();
    EXPECT_GE(frames + (signal == SIGKILL ? 2 * 25 : 0), lines);
    EXPECT_THAT(folder.listing(), testing::Contains(video + ".incomplete"));
    if (signal != SIGKILL) {
        EXPECT_EQ(nlohmann::json::parse(folder.read("s.json"))["frames"], frames);
    }
}

TEST(OutputFaults, AFullDiskIsAnError) {
    const Scratch folder;
    for (const std::string output :
         {"-o full.mp4", "-o full.mkv", "-o full.png", "--results full.jsonl", "--summary full.json"}) {
        const std::string name = output.substr(output.find(' ') + 1);
        const Outcome outcome = shell(
            folder,
            fmt::format("ln -s /dev/full {}; framelane process $SAMPLE -p gray --frames 1 {}", name, output));
        EXPECT_EQ(outcome.status, 1) << output;
        EXPECT_THAT(outcome.err, HasSubstr("error: cannot write " + name + ": No space left on device"));
    }
}

TEST(OutputFaults, ADiskThatFillsUpLeavesWhatWasWrittenUsable) {
    const Scratch folder;
    EXPECT_EQ(shell(folder,
                    "ulimit -f 50; framelane process $SAMPLE -p histogram,resize=width=64 --results r.jsonl "
                    "-o small.mp4")
                  .status,
              1);
    EXPECT_GE(read_clip(folder / "small.mp4").frames.size(), whole_json_lines(folder.read("r.jsonl")));
    EXPECT_EQ(shell(folder, "ulimit -f 500; framelane process $SAMPLE -p source -o large.mp4").status, 1);
    EXPECT_GT(read_clip(folder / "large.mp4").frames.size(), 10);
    EXPECT_THAT(folder.listing(), testing::IsSupersetOf({"r.jsonl.incomplete", "large.mp4.incomplete"}));
}

TEST(OutputFaults, AClosedPipeIsAnError) {
    const Outcome outcome = shell(Scratch(),
                                  "framelane process --input-format lavfi testsrc2=s=64x48 -p stats "
                                  "--results - | head -n 1; exit ${PIPESTATUS[0]}");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("error: cannot write standard output: Broken pipe"));
}

}  // namespace
}  // namespace framelane::test
