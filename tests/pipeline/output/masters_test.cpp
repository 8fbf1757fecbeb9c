// Videos that keep the input's depth, chroma, pixel shape, colours and sound.
#include <fmt/format.h>

#include <random>

#include "tests/support/backends.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Layout {
    std::string name;
    int depth, shift_x, shift_y, planes = 3;
};

std::vector<Layout> every_layout() {
    std::vector<Layout> all{{"yuv411p", 8, 2, 0},     {"yuv410p", 8, 2, 2},   {"yuv440p", 8, 0, 1},
                            {"gray", 8, 0, 0, 1},     {"gbrp10le", 10, 0, 0}, {"gbrp16le", 16, 0, 0},
                            {"gray12le", 12, 0, 0, 1}};
    for (const int depth : {8, 9, 10, 12, 14, 16})
        for (const auto& [chroma, across, down] : {std::tuple{420, 1, 1}, {422, 1, 0}, {444, 0, 0}})
            all.push_back({fmt::format("yuv{}p{}", chroma, depth == 8 ? "" : fmt::format("{}le", depth)),
                           depth, across, down});
    return all;
}

/// One frame's planes.
struct RawFrame {
    Layout layout;
    Size size;
    std::string bytes;

    Size size_of(int plane) const {
        if (plane == 0) return size;
        return {ceil_div(size.width, 1 << layout.shift_x), ceil_div(size.height, 1 << layout.shift_y)};
    }
    int at(int plane, int x, int y) const {
        int64_t place = int64_t{y} * size_of(plane).width + x;
        for (int earlier = 0; earlier < plane; ++earlier) place += size_of(earlier).area();
        const auto byte = [&](int64_t i) { return static_cast<uint8_t>(bytes.at(i)); };
        return layout.depth == 8 ? byte(place) : byte(2 * place) | byte(2 * place + 1) << 8;
    }
    template <class Visit>
    void for_each_sample(Visit visit) const {
        for (int plane = 0; plane < layout.planes; ++plane)
            for (int y = 0; y < size_of(plane).height; ++y)
                for (int x = 0; x < size_of(plane).width; ++x) visit(plane, x, y);
    }
};

class Masters : public BackendTest {
protected:
    Outcome process(const std::string& arguments) const {
        return shell(folder, fmt::format("framelane process {} -y --backend {}", arguments, GetParam()));
    }

    std::string probe(const std::string& file, const std::string& entries, const char* stream = "v") const {
        return shell(folder,
                     fmt::format(
                         "ffprobe -v error -select_streams {} -show_entries {} -of csv=p=0 {} | tr -d '\\n'",
                         stream, entries, file))
            .out;
    }

    std::string decoded(const std::string& file, const std::string& how = "-f rawvideo") const {
        return shell(folder, fmt::format("ffmpeg -v error -i {} {} -", file, how)).out;
    }

    /// Writes in.mkv, with samples from `low` to `high` of their range.
    RawFrame make_noise(const Layout& layout, Size size, const std::string& options = "", double low = 0,
                        double high = 1) {
        RawFrame frame{layout, size};
        const int top = (1 << layout.depth) - 1;
        std::uniform_int_distribution level(static_cast<int>(low * top), static_cast<int>(high * top));
        frame.for_each_sample([&](int /*plane*/, int /*x*/, int /*y*/) {
            const int sample = level(random);
            frame.bytes += static_cast<char>(sample);
            if (layout.depth > 8) frame.bytes += static_cast<char>(sample >> 8);
        });
        folder.write("in.raw", frame.bytes);
        make_with_ffmpeg(folder,
                         fmt::format("-y -f rawvideo -pix_fmt {} -s {}x{} -i in.raw {} -c:v ffv1 in.mkv",
                                     layout.name, size.width, size.height, options));
        // Some versions of FFmpeg convert the range on the way in.
        if (!IsSkipped()) frame.bytes = decoded("in.mkv");
        return frame;
    }

    Scratch folder;
    std::mt19937 random{1};
    const std::string looks =
        "stream=width,height,pix_fmt,sample_aspect_ratio,color_range,color_space,color_primaries,color_"
        "transfer,field_order";
};

INSTANTIATE_TEST_SUITE_P(, Masters, testing::Values("cuda", "cpu"),
                         [](const auto& test) { return test.param; });

TEST_P(Masters, EverySampleOutsideAMaskIsUnchanged) {
    const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
    for (const Layout& layout : every_layout()) {
        SCOPED_TRACE(layout.name);
        const auto [wide, high] =
            std::vector<std::pair<int, int>>{{1, 1}, {10, 11}, {64, 45}, {2, 1}}.at(between(0, 3));
        const char* tags =
            std::array{"range=auto", "range=pc", "color_primaries=bt2020:color_trc=arib-std-b67",
                       "color_primaries=smpte432", "field_mode=bff"}
                .at(between(0, 4));
        const char* mode = std::array{"fill", "blur", "pixelate"}.at(between(0, 2));
        const Size size{between(64, 99), between(64, 99)};
        const RawFrame before =
            make_noise(layout, size, fmt::format("-vf setsar={}/{},setparams={}", wide, high, tags));
        if (IsSkipped()) return;
        const Rect mask{between(5, 20), between(5, 20), between(20, 30), between(20, 30)};
        folder.write("mask.toml", fmt::format("version = 2\n[[mask]]\nbox = [{}, {}, {}, {}]\n", mask.x,
                                              mask.y, mask.width, mask.height));
        const Outcome outcome =
            process(fmt::format("in.mkv -p redact=mode={} --edits mask.toml --codec ffv1 -o out.mkv", mode));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(probe("out.mkv", looks), probe("in.mkv", looks)) << tags;

        const RawFrame after{layout, size, decoded("out.mkv")};
        ASSERT_EQ(after.bytes.size(), before.bytes.size());
        const double stretch = size.width / std::round(1.0 * size.width * wide / high);
        int changed_outside = 0, kept_inside = 0, inside = 0;
        before.for_each_sample([&](int plane, int x, int y) {
            const int columns = plane == 0 ? 1 : 1 << layout.shift_x,
                      rows = plane == 0 ? 1 : 1 << layout.shift_y;
            const bool is_inside = (x + 1) * columns > stretch * mask.x &&
                                   x * columns < stretch * (mask.x + mask.width) && (y + 1) * rows > mask.y &&
                                   y * rows < mask.y + mask.height;
            const bool is_kept = after.at(plane, x, y) == before.at(plane, x, y);
            changed_outside += !is_inside && !is_kept ? 1 : 0;
            kept_inside += is_inside && is_kept ? 1 : 0;
            inside += is_inside ? 1 : 0;
        });
        EXPECT_EQ(changed_outside, 0);
        EXPECT_LT(kept_inside, inside / 50);
    }
}

TEST_P(Masters, CropsFlipsAndTurnsMoveSamplesAsFfmpegDoes) {
    for (const Layout& layout :
         {Layout{"yuv420p", 8, 1, 1}, {"yuv422p10le", 10, 1, 0}, {"gbrp12le", 12, 0, 0}}) {
        make_noise(layout, {96, 64});
        for (const auto& [ours, theirs] : {std::pair{"crop=x=6:y=10:width=40:height=30", "crop=40:30:6:10"},
                                           {"flip", "hflip"},
                                           {"rotate=angle=180", "hflip,vflip"},
                                           {"rotate,flip,rotate,flip", "null"},
                                           {"deinterlace,hog,levels,stats", "null"}}) {
            ASSERT_EQ(process(fmt::format("in.mkv -p {} --no-overlay --codec ffv1 -o out.mkv", ours)).status,
                      0);
            EXPECT_TRUE(decoded("out.mkv") == decoded("in.mkv", fmt::format("-vf {} -f rawvideo", theirs)))
                << layout.name << " " << ours;
        }
    }
}

TEST_P(Masters, OddCropsAndFlipsShowTheSameColoursAsOfRgb) {
    make_noise({"yuv420p", 8, 1, 1}, {67, 45});
    for (const std::string chain : {"crop=x=3:y=5:width=21:height=17", "flip", "rotate"}) {
        process("in.mkv -o planes.png -p " + chain);
        process("in.mkv -o rgb.png -p box=radius=0," + chain);
        EXPECT_TRUE(images_near(read_clip(folder / "planes.png").frames.at(0).picture,
                                read_clip(folder / "rgb.png").frames.at(0).picture))
            << chain;
    }
}

TEST_P(Masters, DeepStagesAgreeWithThoseOnRgbAndKeepTheirBits) {
    FFMPEG(folder, "-i $SAMPLE -frames:v 1 -vf scale=192:144,gblur=2,format=yuv422p10le -c:v ffv1 in.mkv");
    folder.write("look.cube",
                 "LUT_3D_SIZE 2\n.1 0 0\n.9 .1 0\n0 .8 .2\n1 .9 .1\n.1 0 .7\n1 .2 .8\n0 1 1\n.9 1 .9\n");
    for (const std::string chain : {"levels=black=20:gamma=1.4", "lut=file=look.cube", "resize=scale=0.7",
                                    "resize=scale=0.3", "resize=scale=1.5", "rotate=angle=7"}) {
        const Outcome outcome = process("in.mkv --quality lossless --codec ffv1 -o out.mkv -p " + chain);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        process("in.mkv -o rgb.png -p box=radius=0," + chain);
        const HostImage deep = read_clip(folder / "out.mkv").frames.at(0).picture;
        EXPECT_LT(mean_error(deep, read_clip(folder / "rgb.png").frames.at(0).picture), 0.7) << chain;
        const RawFrame result{{"yuv422p10le", 10, 1, 0}, deep.size, decoded("out.mkv")};
        int fine = 0;
        for (int x = 0; x < deep.size.width; ++x)
            fine += result.at(0, x, deep.size.height / 2) % 4 != 0 ? 1 : 0;
        EXPECT_GT(fine, deep.size.width / 2) << chain;
        const std::string own = result.bytes;
        shell(folder, "framelane process in.mkv -y --backend cpu --codec ffv1 -o out.mkv -p " + chain);
        EXPECT_TRUE(decoded("out.mkv") == own) << chain;
    }
}

TEST_P(Masters, ATableThatChangesNothingKeepsEvenWhatLiesBeyondWhite) {
    folder.write("same.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    for (const Layout& layout :
         {Layout{"yuv422p", 8, 1, 0}, {"yuv420p10le", 10, 1, 1}, {"yuv444p16le", 16, 0, 0}}) {
        const RawFrame before = make_noise(layout, {64, 64});
        process("in.mkv -p lut=file=same.cube --codec ffv1 -o out.mkv");
        EXPECT_TRUE(decoded("out.mkv") == before.bytes) << layout.name;
    }
}

TEST_P(Masters, AStageThatLosesDepthIsNamed) {
    make_noise({"yuv422p10le", 10, 1, 0}, {64, 64});
    const Outcome refused = process("in.mkv -p flip,sharpen,gaussian --quality lossless -o out.mkv");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("sharpen works on 8-bit RGB, so the video would lose its 10 bits"));
    EXPECT_FALSE(exists(folder / "out.mkv"));
    EXPECT_EQ(
        process("in.mkv -p sharpen --quality lossless --codec ffv1 --pixel-format rgb -o out.mkv").status, 0);

    make_noise({"yuv422p", 8, 1, 0}, {64, 64});
    EXPECT_THAT(process("in.mkv -p sharpen --quality lossless --codec ffv1 -o out.mkv").err,
                HasSubstr("note: sharpen works on 8-bit RGB"));
    EXPECT_EQ(probe("out.mkv", "stream=pix_fmt"), "bgr0");
}

TEST_P(Masters, FinerColoursThatComeLaterAreNotLostInSilence) {
    for (const auto& [name, layout] : {std::pair{"a", "yuv420p"}, {"b", "yuv444p"}})
        make_with_ffmpeg(folder,
                         fmt::format("-f lavfi -i testsrc2=s=256x144:d=0.4 -pix_fmt {} -c:v libx264 {}.h264",
                                     layout, name));
    if (IsSkipped()) return;
    shell(folder, "cat a.h264 b.h264 > finer.h264; cat b.h264 a.h264 > coarser.h264");
    const std::string loss =
        "has become 8-bit 4:4:4, which a lossless video that began as 8-bit 4:2:0 cannot hold";
    const Outcome refused = process("finer.h264 -p flip --quality lossless -o out.mkv");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr(loss));
    const Outcome warned = process("finer.h264 -p flip --codec ffv1 -o out.mkv");
    EXPECT_EQ(warned.status, 0);
    EXPECT_THAT(warned.err, HasSubstr(loss));
    EXPECT_THAT(process("coarser.h264 -p flip --quality lossless -o out.mkv").err,
                Not(HasSubstr("cannot hold")));
}

TEST_P(Masters, TransparencyIsNotLostInSilence) {
    for (const char* alpha : {"0.5", "1.0"}) {
        make_with_ffmpeg(
            folder,
            fmt::format("-y -f lavfi -i color=red@{}:s=64x64:d=0.2,format=yuva420p -c:v ffv1 in.mkv", alpha));
        if (IsSkipped()) return;
        const std::string said = process("in.mkv -p flip --codec ffv1 -o out.mkv").err;
        EXPECT_EQ(said.find("does not keep the input's transparency") != std::string::npos, alpha[0] == '0')
            << said;
    }
}

TEST_P(Masters, HdrKeepsItsMarksThroughARedactionAndBoxesAreNoGlare) {
    SKIP_WITHOUT("encoders", "libx265");
    FFMPEG(folder,
           "-i $SAMPLE -frames:v 3 -vf scale=256:192,format=yuv420p10le,"
           "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc -c:v libx265 -preset "
           "ultrafast -x265-params 'log-level=none:max-cll=800,200:"
           "master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(10000000,50)' in.mp4");
    folder.write("box.txt", "1,-1,40,40,60,60,1\n");
    const std::string metadata =
        "frame_side_data=red_x,green_y,max_luminance,max_content,max_average -read_intervals %+#1";
    for (const std::string name : {"out.mp4", "out.mkv"}) {
        const Outcome outcome =
            process("in.mp4 -p import=file=box.txt,redact --pixel-format source -o " + name);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(probe(name, "stream=codec_name,pix_fmt,color_space,color_transfer,color_primaries"),
                    HasSubstr("hevc,yuv420p10le,bt2020nc,smpte2084,bt2020"));
        EXPECT_EQ(probe(name, metadata), probe("in.mp4", metadata));
        EXPECT_THAT(probe(name, "stream_side_data=max_content"), HasSubstr("800"));
    }
    process("in.mp4 -p import=file=box.txt --codec ffv1 -o boxed.mkv");
    const RawFrame boxed{{"yuv420p10le", 10, 1, 1}, {256, 192}, decoded("boxed.mkv")};
    EXPECT_NEAR(boxed.at(0, 60, 99), 64 + 0.58 * 876 * 175 / 255, 8);
    process("in.mp4 -p flip -o plain.mp4");
    EXPECT_EQ(probe("plain.mp4", "stream=codec_name,pix_fmt,color_transfer"), "h264,yuv420p,bt709");
    EXPECT_THAT(process("in.mp4 -p tonemap,levels=gamma=2 --quality lossless -o x.mkv").err,
                HasSubstr("lose its HDR"));
}

TEST_P(Masters, DisplayP3IsConvertedForAnOrdinaryVideo) {
    FFMPEG(folder,
           "-f lavfi -i color=0xC83C3C:s=64x48:d=0.04 -vf scale=out_color_matrix=bt709,format=yuv444p,"
           "setparams=color_primaries=smpte432:colorspace=bt709 -c:v ffv1 in.mkv");
    process("in.mkv -p flip -o out.mp4");
    const HostImage shown = read_clip(folder / "out.mp4").frames.at(0).picture;
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(shown.at(9, 9, c), (std::array{217, 35, 51}.at(c)), 3);
}

TEST_P(Masters, EachCodecGetsTheNearestFormatThatItHas) {
    FFMPEG(folder,
           "-i $SAMPLE -frames:v 2 -vf scale=160:120,setsar=10/11,setfield=bff,format=yuv422p10le -c:v ffv1 "
           "in.mkv");
    const HostImage original = read_clip(folder / "in.mkv").frames.at(0).picture;
    for (const auto& [encoder, options, name, expected] :
         {std::tuple{"prores_aw", "--codec prores", "a.mov", "prores,10:11,yuv422p10le"},
          {"prores_aw", "--codec prores --pixel-format yuv444p10", "b.mkv", "prores,10:11,yuv444p12le"},
          {"libx264", "--quality lossless", "c.mp4", "h264,10:11,yuv422p10le"},
          {"libx265", "--pixel-format yuv420p10 --quality best", "d.mp4", "hevc,10:11,yuv420p10le"},
          {"libaom-av1", "--codec av1 --pixel-format yuv420p10 --quality best", "e.mkv",
           "av1,10:11,yuv420p10le"}}) {
        SKIP_WITHOUT("encoders", encoder);
        const Outcome outcome = process(fmt::format("in.mkv -p source {} -o {}", options, name));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(probe(name, "stream=codec_name,pix_fmt,sample_aspect_ratio"), expected);
        EXPECT_LT(mean_error(read_clip(folder / name).frames.at(0).picture, original), 4) << name;
    }
    EXPECT_TRUE(decoded("c.mp4") == decoded("in.mkv"));
    for (const char* name : {"a.mov", "c.mp4"})
        EXPECT_THAT(probe(name, "frame=interlaced_frame,top_field_first"), testing::StartsWith("1,0"))
            << name;
}

TEST_P(Masters, SoundKeepsItsDepthRateAndSamples) {
    for (const auto& [sound, name, expected] :
         {std::tuple{"pcm_s24le -ar 96000", "a.mkv", "pcm_s24le,96000"},
          {"pcm_s16be -ar 44100", "b.mov", "pcm_s16le,44100"},
          {"pcm_f32le -ar 48000", "c.mkv", "pcm_f32le,48000"},
          {"pcm_s24be -ar 44100 -af pan=stereo\\|c0=c0\\|c1=0.3*c0", "d.mp4", "alac,44100"}}) {
        FFMPEG(
            folder,
            fmt::format("-y -f lavfi -i testsrc2=64x64:d=1 -f lavfi -i anoisesrc=d=1:seed=1 -c:v mpeg4 -af "
                        "'pan=hexadecagonal|c0=c0|c1=0.3*c0|c9=0.7*c0' -c:a {} in.mov",
                        sound));
        const Outcome outcome = process(fmt::format("in.mov -p flip --quality lossless -o {}", name));
        EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
        EXPECT_EQ(probe(name, "stream=codec_name,sample_rate", "a"), expected);
        EXPECT_TRUE(decoded(name, "-f f64le") == decoded("in.mov", "-f f64le")) << name;
    }
    EXPECT_THAT(process("in.mov -p flip --quality lossless -o out.ts").err,
                HasSubstr("becomes aac, which is lossy"));

    folder.write("mute.toml", "version = 2\n[[mute]]\nstart = 0.4\nend = 0.6\n");
    process("in.mov -p flip --codec ffv1 --edits mute.toml -o muted.mkv");
    const std::string muted = decoded("muted.mkv", "-f s32le"), whole = decoded("in.mov", "-f s32le");
    constexpr size_t tenth = size_t{4410} * 8;
    EXPECT_TRUE(muted.substr(0, 3 * tenth) == whole.substr(0, 3 * tenth));
    EXPECT_TRUE(muted.substr(4 * tenth, 2 * tenth) == std::string(2 * tenth, 0));
    EXPECT_TRUE(muted.substr(7 * tenth) == whole.substr(7 * tenth));
}

}  // namespace
}  // namespace framelane::test
