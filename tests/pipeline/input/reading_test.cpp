// Files of every ordinary kind, made here with ffmpeg.
#include <fmt/format.h>

#include "pipeline/input/camera/cameras.hpp"
#include "pipeline/input/timeline.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

ON_BOTH_BACKENDS(Reading);

constexpr const char* test_card = "-f lavfi -i testsrc2=s=160x96:r=25";

TEST_P(Reading, MatrixAndRangeFollowTheTagOrElseTheSize) {
    struct Case {
        Size size;
        std::string options;
        LumaWeights weights;
        bool full_range = false;
        std::string tags;  // Of the input, because newer versions of ffmpeg convert to an output's.
    };
    const Case cases[] = {
        {{160, 96}, "", bt601},
        {{1280, 720}, "", bt709},
        {{1280, 720}, "", bt601, false, "-colorspace smpte170m"},
        {{160, 96}, "", bt709, false, "-colorspace bt709"},
        {{160, 96}, "-x264-params fullrange=on", bt2020, true, "-colorspace bt2020nc"},
        {{160, 96}, "-pix_fmt yuv420p10le", bt601},
        {{160, 96}, "-pix_fmt yuv422p", bt601},
        {{161, 97}, "-pix_fmt yuv444p", bt601},
        {{160, 96}, "-c:v ffv1 -pix_fmt yuv444p16le", bt601},
        {{160, 96}, "-c:v rawvideo -pix_fmt yuyv422", bt601},
    };
    const Scratch folder;
    for (const Case& clip : cases) {
        folder.write("in.y4m", flat_frames(clip.size, 8, {{110, 90, 180}}));
        FFMPEG(folder,
               clip.tags + " -i in.y4m -c:v libx264 -qp 1 -pix_fmt yuv420p " + clip.options + " clip.mkv");
        const auto rgb = reference::yuv_to_rgb(110, 90, 180, clip.weights, clip.full_range);
        const HostImage expected =
            generate(clip.size, 4, [&](int /*x*/, int /*y*/, int c) { return rgb.at(c % 3); });
        EXPECT_TRUE(images_near(read_clip(backend(), {.name = folder / "clip.mkv"}).frames.at(0).picture,
                                expected, 2))
            << clip.size << " " << clip.tags << " " << clip.options;
    }
}

// The formulas of BT.2100, BT.2390 and BT.1886, for a peak of 1000 cd/m² and SDR white at 203.

double pq_signal(double nits) {
    const double power = std::pow(nits / 10000, 0.1593017578125);
    return std::pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
}

double hlg_signal(double scene) {
    return scene <= 1 / 12.0 ? std::sqrt(3 * scene)
                             : 0.17883277 * std::log(12 * scene - 0.28466892) + 0.55991073;
}

double tone_mapped(double nits) {
    const double top = pq_signal(203) / pq_signal(1000), knee = 1.5 * top - 0.5,
                 t = (pq_signal(nits) / pq_signal(1000) - knee) / (1 - knee);
    if (t <= 0) return nits;
    const double wanted = pq_signal(1000) * ((1 + 2 * t) * (1 - t) * (1 - t) * knee +
                                             t * (1 - t) * (1 - t) * (1 - knee) + t * t * (3 - 2 * t) * top);
    double low = 0, high = 1000;
    for (int i = 0; i < 50; ++i) (pq_signal((low + high) / 2) < wanted ? low : high) = (low + high) / 2;
    return low;
}

using Rgb = std::array<double, 3>;

Rgb to_bt2020(Rgb c) {
    return {0.6274 * c[0] + 0.3293 * c[1] + 0.0433 * c[2], 0.0691 * c[0] + 0.9195 * c[1] + 0.0114 * c[2],
            0.0164 * c[0] + 0.0880 * c[1] + 0.8956 * c[2]};
}

double bt2020_luma(Rgb c) {
    return 0.2627 * c[0] + 0.6780 * c[1] + 0.0593 * c[2];
}

/// The 10-bit samples for a colour that is displayed as `nits` of each BT.709 primary.
std::array<int, 3> hdr_samples(Rgb nits, bool hlg) {
    Rgb signal = to_bt2020(nits);
    const double inverse_ootf = std::pow(bt2020_luma(signal) / 1000, -0.2 / 1.2) / 1000;
    for (double& value : signal) value = hlg ? hlg_signal(value * inverse_ootf) : pq_signal(value);
    const double y = bt2020_luma(signal);
    const auto code = [](double value) { return static_cast<int>(std::lround(value)); };
    return {code(64 + 876 * y), code(512 + 896 * (signal[2] - y) / 1.8814),
            code(512 + 896 * (signal[0] - y) / 1.4746)};
}

TEST_P(Reading, PqAndHlgPatchesFollowTheStandards) {
    const std::vector<Rgb> patches{{0.5, 0.5, 0.5},    {26, 26, 26}, {100, 100, 100}, {203, 203, 203},
                                   {1000, 1000, 1000}, {60, 15, 8},  {10, 50, 20},    {40, 80, 400}};
    const Scratch folder;
    for (const bool hlg : {false, true}) {
        std::vector<std::array<int, 3>> samples(patches.size());
        std::ranges::transform(patches, samples.begin(), [&](Rgb nits) { return hdr_samples(nits, hlg); });
        folder.write("in.y4m", flat_frames({16, 16}, 10, samples));
        FFMPEG(folder,
               fmt::format(
                   "-colorspace bt2020nc -color_primaries bt2020 -color_trc {} -i in.y4m -c:v ffv1 hdr.mkv",
                   hlg ? "arib-std-b67" : "smpte2084"));
        const Clip clip = read_clip(backend(), {.name = folder / "hdr.mkv"});
        ASSERT_EQ(clip.frames.size(), patches.size());
        for (size_t i = 0; i < patches.size(); ++i) {
            const double brightest = std::ranges::max(to_bt2020(patches[i])),
                         gain = tone_mapped(brightest) / brightest;
            const auto level = [&](int /*x*/, int /*y*/, int c) {
                return 255 * std::pow(patches[i].at(c % 3) * gain / 203, 1 / 2.4);
            };
            // The samples were rounded to 10 bits.
            EXPECT_TRUE(images_near(clip.frames[i].picture, generate({16, 16}, 4, level), 2))
                << (hlg ? "HLG" : "PQ") << " patch " << i;
        }
    }
}

/// Writes a, b, c and d of the track matrix, which takes (x, y) to (ax + cy, bx + dy).
std::string with_matrix(std::string mp4, std::array<int, 4> matrix) {
    const size_t start = mp4.rfind("tkhd") + 44;
    for (int i = 0; i < 4; ++i)
        for (int byte = 0; byte < 4; ++byte)
            mp4[start + (i < 2 ? 4 * i : 4 * i + 4) + byte] =
                static_cast<char>(matrix[i] * 65536 >> (24 - 8 * byte));
    return mp4;
}

TEST_P(Reading, EveryTurnAndMirrorImageComesOutUpright) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} -frames:v 1 -c:v libx264 plain.mp4", test_card));
    const HostImage stored = read_clip(folder / "plain.mp4").frames.at(0).picture;
    for (int variant = 0; variant < 8; ++variant) {
        const int sign_x = variant % 2 == 0 ? 1 : -1, sign_y = variant / 2 % 2 == 0 ? 1 : -1;
        const auto m = variant < 4 ? std::array{sign_x, 0, 0, sign_y} : std::array{0, sign_y, sign_x, 0};
        HostImage expected(variant < 4 ? stored.size : Size{96, 160}, 4);
        for (int i = 0; i < std::ssize(stored.bytes); ++i) {
            const int x = i / 4 % 160, y = i / 4 / 160;
            expected.at(m[0] * x + m[2] * y + (sign_x < 0 ? expected.size.width - 1 : 0),
                        m[1] * x + m[3] * y + (sign_y < 0 ? expected.size.height - 1 : 0), i % 4) =
                stored.bytes[i];
        }
        const auto path = folder.write("turned.mp4", with_matrix(folder.read("plain.mp4"), m));
        EXPECT_TRUE(images_near(read_clip(backend(), {.name = path}).frames.at(0).picture, expected))
            << "variant " << variant;
    }
}

TEST_P(Reading, NonSquarePixelsScaleTheWidth) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} -frames:v 1 -c:v libx264 -aspect 20:9 wide.mp4", test_card));
    EXPECT_EQ(read_clip(backend(), {.name = folder / "wide.mp4"}).frames.at(0).picture.size, (Size{213, 96}));
}

TEST_P(Reading, StartLandsOnTheExactFrameWithItsNumberAndTime) {
    const std::pair<std::string, std::string> clips[] = {
        {"b_frames.mp4", "-c:v libx264 -g 12 -bf 3"},
        {"open_gop.mkv", "-c:v libx264 -g 10 -bf 3 -x264-params open-gop=1:b-adapt=0:scenecut=0"},
        {"open_gop.ts", "-c:v libx264 -g 10 -bf 3 -x264-params open-gop=1:b-adapt=0:scenecut=0"},
        {"refresh.mp4", "-c:v libx264 -g 10 -x264-params intra-refresh=1"},
        {"variable.mp4", "-c:v libx264 -g 7 -vf 'setpts=(N+N*N/20)/25/TB' -fps_mode passthrough"},
        {"raw.h264", "-f rawvideo -c:v libx264 -g 12"},
        {"old.avi", "-c:v mpeg4 -g 12 -bf 2"},
        {"intra.avi", "-c:v mjpeg"},
    };
    const Scratch folder;
    for (const auto& [name, options] : clips)
        FFMPEG(folder, fmt::format("{} -frames:v 60 {} {}", test_card, options, name));
    FFMPEG(folder, "-ss 0.3 -i b_frames.mp4 -c copy edit_list.mp4");
    const std::string stream = folder.read("open_gop.ts");
    folder.write("mid_gop.ts", stream.substr(stream.size() / 188 / 4 * 188));
    folder.write("spliced.ts", stream + stream);

    for (const std::string& name : folder.listing()) {
        const auto all = read_clip(folder / name).frames;
        ASSERT_GT(all.size(), 30) << name;
        for (const size_t first :
             {size_t{1}, size_t{9}, size_t{10}, size_t{12}, size_t{29}, all.size() - 2}) {
            SCOPED_TRACE(fmt::format("{} from frame {}", name, first));
            const Clip part =
                read_clip(backend(), {.name = folder / name, .start = all[first].time, .frames = 2});
            ASSERT_EQ(part.frames.size(), 2);
            for (size_t i = 0; i < 2; ++i) {
                EXPECT_EQ(part.frames[i].index, first + i);
                EXPECT_NEAR(part.frames[i].time, all[first + i].time, 1e-6);
                // Only MPEG-4 leaves a decoder free to round as it likes.
                EXPECT_LE(mean_error(part.frames[i].picture, all[first + i].picture),
                          name == "old.avi" ? 1 : 0);
            }
        }
    }
    EXPECT_EQ(read_clip(folder / "edit_list.mp4").frames.size(), 52);
    EXPECT_NEAR(read_clip(folder / "variable.mp4").frames.at(20).time, 1.6, 1e-6);
    EXPECT_THAT(read_clip(folder / "mid_gop.ts").warnings,
                testing::ElementsAre(testing::HasSubstr("its first 0.36 s cannot be decoded")));
    EXPECT_EQ(
        read_clip(backend(), {.name = folder / "b_frames.mp4", .start = 1.01, .end = 1.2}).frames.size(), 4);
    EXPECT_THAT(error_of([&] { read_clip(backend(), {.name = folder / "b_frames.mp4", .start = 9}); }),
                HasSubstr("after the last frame"));
}

TEST_P(Reading, SizeAndFormatMayChangeMidStream) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} -frames:v 5 -c:v libx264 a.ts", test_card));
    FFMPEG(folder, "-f lavfi -i testsrc2=s=320x240 -frames:v 5 -c:v libx264 b.ts");
    FFMPEG(folder, fmt::format("{} -frames:v 5 -c:v libx264 -pix_fmt yuv422p c.ts", test_card));
    FFMPEG(folder, fmt::format("{} -frames:v 5 -c:v mjpeg -pix_fmt yuvj422p -f rawvideo a.mjpeg", test_card));
    FFMPEG(folder, fmt::format("{} -frames:v 5 -c:v mjpeg -pix_fmt yuvj420p -f rawvideo b.mjpeg", test_card));
    for (const std::vector<std::string>& parts :
         {std::vector<std::string>{"a.ts", "b.ts", "c.ts", "a.ts"}, {"a.mjpeg", "b.mjpeg"}}) {
        std::string joined;
        std::vector<Decoded> expected;
        for (const std::string& part : parts) {
            joined += folder.read(part);

            std::ranges::copy(read_clip(folder / part).frames, std::back_inserter(expected));
        }
        const auto frames = read_clip(backend(), {.name = folder.write("joined", joined)}).frames;
        ASSERT_EQ(frames.size(), 5 * parts.size());
        for (size_t i = 0; i < frames.size(); ++i) {
            EXPECT_TRUE(images_near(frames[i].picture, expected[i].picture)) << parts[0] << " frame " << i;
            EXPECT_NEAR(frames[i].time, 0.04 * static_cast<double>(i), 1e-6);
        }
    }
}

TEST_P(Reading, DamageGivesAWarningAndEveryFrameThatCanBeHad) {
    const Scratch folder;
    for (const char* name : {"a.mp4", "a.mkv", "a.ts"}) {
        FFMPEG(folder, fmt::format("{} -frames:v 50 -c:v libx264 -g 5 -bf 0 -movflags faststart {}",
                                   test_card, name));
        const std::string whole = folder.read(name);
        EXPECT_THAT(read_clip(backend(), {.name = folder / name}).warnings, testing::IsEmpty());

        const Clip cut =
            read_clip(backend(), {.name = folder.write("cut", whole.substr(0, whole.size() * 2 / 3 | 1))});
        EXPECT_THAT(cut.warnings, testing::Contains(HasSubstr("damaged or cut off"))) << name;
        EXPECT_THAT(cut.frames.size(), testing::AllOf(testing::Gt(25), testing::Lt(40))) << name;

        // A transport stream's counter has four bits, so the hole must not be just 16 packets long.
        const Clip holed = read_clip(
            backend(),
            {.name = folder.write("holed", std::string(whole).replace(whole.size() / 2, 2000, 2000, '\0'))});
        EXPECT_THAT(holed.warnings, testing::Not(testing::IsEmpty())) << name;
        EXPECT_NEAR(holed.frames.back().time, 1.96, 1e-6) << name;
    }
}

TEST_P(Reading, AHoleWithinOneFrameIsNoticed) {
    const Scratch folder;
    FFMPEG(folder,
           "-f lavfi -i testsrc2=s=320x240 -frames:v 5 -c:v libx264 -g 1 -coder cavlc -movflags faststart "
           "a.mp4");
    std::string bytes = folder.read("a.mp4");
    const Clip clip = read_clip(
        backend(), {.name = folder.write("holed", bytes.replace(bytes.size() - 1500, 500, 500, '\0'))});
    EXPECT_EQ(clip.frames.size(), 5);
    EXPECT_THAT(clip.warnings, testing::ElementsAre(HasSubstr("damaged")));
}

TEST_P(Reading, OddSizesAreNotStretched) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i testsrc2 -vf scale=321:241 -frames:v 1 -c:v libvpx-vp9 odd.mkv");
    EXPECT_TRUE(images_near(read_clip(backend(), {.name = folder / "odd.mkv"}).frames.at(0).picture,
                            read_clip(folder / "odd.mkv").frames.at(0).picture));
}

TEST_P(Reading, OddNamesSequencesAndCoverArt) {
    const Scratch folder;
    FFMPEG(folder, fmt::format("{} -frames:v 3 -start_number 41 %04d.png", test_card));
    EXPECT_EQ(read_clip(backend(), {.name = folder / "%04d.png"}).frames.size(), 3);
    for (const char* name : {"12:30.png", "100%d 5%.png", "видео 🎥", "camera:0"})
        EXPECT_EQ(read_clip(backend(), {.name = folder.write(name, folder.read("0041.png"))}).frames.size(),
                  1)
            << name;
    std::filesystem::remove(folder / "0042.png");
    EXPECT_THAT(error_of([&] { read_clip(backend(), {.name = folder / "%04d.png"}); }),
                HasSubstr("0042.png is missing"));
    EXPECT_EQ(read_clip(backend(), {.name = folder / "%04d.png", .frames = 1}).frames.size(), 1);

    FFMPEG(folder,
           "-f lavfi -i testsrc2=s=64x48:d=0.2 -i 0041.png -map 0 -map 1 -c:v:0 libx264 -c:v:1 copy "
           "-disposition:v:1 attached_pic cover.mp4");
    EXPECT_EQ(read_clip(backend(), {.name = folder / "cover.mp4"}).frames.size(), 5);
}

TEST_P(Reading, TheLargestFrameIsReadAndALargerOneRefused) {
    const Scratch folder;
    const auto gray_video = [&](Size size, int64_t bytes) {
        const auto path = folder.write(
            "big.y4m", fmt::format("YUV4MPEG2 W{} H{} F25:1 Cmono\nFRAME\n", size.width, size.height));
        resize_file(path, file_size(path) + bytes);
        return InputSettings{.name = path};
    };
    const Size largest{16384, 8192};
    EXPECT_EQ(read_clip(backend(), gray_video(largest, largest.area())).frames.at(0).picture.size, largest);
    for (const Size size : {Size{16384, 9000}, {max_side + 1, 2}})
        EXPECT_THAT(error_of([&] { read_clip(backend(), gray_video(size, 100)); }),
                    HasSubstr("is beyond the limit"));
}

TEST(Timeline, KeepsPausesButNotSplices) {
    for (const bool has_splices : {false, true}) {
        Timeline timeline;
        std::vector<double> times;
        for (const std::optional<double> stamp :
             {std::optional(100.0), {101}, {}, {105}, {3}, {4}, {3.95}, {5}, {65}})
            times.push_back(timeline.place(stamp, 1, has_splices));
        EXPECT_THAT(times, testing::ElementsAre(0, 1, 2, 5, 6, 7, 7, 8, has_splices ? 9 : 68));
    }
}

TEST(Cameras, TheBestModeIsFluidThenLarge) {
    const std::vector<CameraMode> modes{{"yuyv422", false, 640, 480, 30},  {"yuyv422", false, 1280, 720, 10},
                                        {"yuyv422", false, 2592, 1944, 2}, {"mjpeg", true, 640, 480, 30},
                                        {"mjpeg", true, 1280, 720, 29.97}, {"mjpeg", true, 320, 240, 120}};
    EXPECT_EQ(choose_mode(modes, {}), modes[4]);
    EXPECT_EQ(choose_mode(modes, {1280, 720}), modes[4]);
    EXPECT_EQ(choose_mode(modes, {640, 480}), modes[0]);
    EXPECT_EQ(choose_mode(modes, {.rate = 10}), modes[1]);
    EXPECT_EQ(choose_mode(modes, {1280, 720, 30}), modes[4]);
    EXPECT_THAT(error_of([&] { choose_mode(modes, {800, 600}); }),
                HasSubstr("it offers 640x480 at 30 fps (yuyv422), "));
}

}  // namespace
}  // namespace framelane::test
