// deinterlace, denoise and stabilize.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "kernels/block_motion.hpp"
#include "kernels/devices.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

ON_EVERY_BACKEND(OverTime);
ON_BOTH_BACKENDS(Shaking);

std::vector<HostImage> pictures_of(Backend& backend, std::vector<Frame> frames) {
    std::vector<HostImage> pictures(frames.size());
    std::ranges::transform(frames, pictures.begin(),
                           [&](Frame& frame) { return download(backend, frame.picture(backend)); });
    return pictures;
}

std::vector<HostImage> filmed(Backend& backend, std::string_view chain,
                              const std::vector<HostImage>& images) {
    return pictures_of(backend, run_frames(backend, parse_chain(chain), images));
}

/// Smooth and without repeats, so it can be sampled anywhere.
double landscape(double x, double y, int channel = 0) {
    return 125 + 35 * std::sin(x / 3.1 + 2 * std::sin(y / 13.7)) +
           35 * std::sin(y / 2.7 + 3 * std::cos(x / 17.3)) + 30 * std::sin(x / 29 + y / 23 + channel);
}

HostImage plainly_deinterlaced(const HostImage& before, const HostImage& now, const HostImage& after,
                               int kept) {
    return generate(now.size, now.channels, [&](int x, int y, int c) -> double {
        const auto at = [&](const HostImage& image, int rows_down) {
            int row = y + rows_down;
            while (row < 0) row += 2;
            while (row >= now.size.height) row -= 2;
            return static_cast<double>(image.at(x, row, c));
        };
        if (y % 2 == kept) return at(now, 0);
        const auto woven = [&](int row) { return (at(before, row) + at(now, row)) / 2; };
        const double above = at(now, -1), below = at(now, 1),
                     own_change = std::abs(at(before, 0) - at(now, 0));
        const auto change = [&](const HostImage& other) {
            return std::abs(at(other, -1) - above) + std::abs(at(other, 1) - below);
        };
        const double motion = std::floor(std::max({own_change, change(before), change(after)}) / 2);
        const double up = woven(0) - above, down = woven(0) - below, far_up = woven(-2) - above,
                     far_down = woven(2) - below;
        const double comb = std::max(std::min({up, down, std::max(far_up, far_down)}),
                                     -std::max({up, down, std::min(far_up, far_down)}));
        const bool is_at_edge = y < 2 || y >= now.size.height - 2;
        const double leeway = motion == 0 || is_at_edge ? motion : std::max(motion, comb),
                     far = at(now, -3) + at(now, 3);
        const double detail = 24 * woven(0) - 16 * (woven(-2) + woven(2)) + 4 * (woven(-4) + woven(4));
        const double filtered = std::abs(above - below) > own_change ? 34 * (above + below) - 2 * far + detail
                                                                     : 39 * (above + below) - 7 * far;
        return std::clamp(filtered / 64, woven(0) - leeway, woven(0) + leeway);
    });
}

TEST_P(OverTime, DeinterlacingMatchesReference) {
    for (const Size size : {Size{2, 2}, {2, 3}, {31, 5}, {257, 67}})
        for (const int kept : {0, 1}) {
            const int channels = kept == 0 ? 1 : 4;
            const std::vector images{scene(size, channels, 1), scene(size, channels, 2),
                                     scene(size, channels, 3)};
            EXPECT_TRUE(images_near(
                filmed(backend(),
                       kept == 0 ? "deinterlace=order=top" : "deinterlace=order=bottom,gray,source", images)
                    .at(1),
                plainly_deinterlaced(images[0], images[1], images[2], kept), 2));
        }
}

TEST_P(OverTime, DeinterlacingLeavesWhatIsStillOrProgressive) {
    const std::vector still(3, noise({40, 30}));
    for (const HostImage& picture : filmed(backend(), "deinterlace=order=top", still))
        EXPECT_TRUE(images_near(picture, still[0]));
    const std::vector moving{noise({40, 30}, 4, 1), noise({40, 30}, 4, 2)};
    EXPECT_TRUE(images_near(filmed(backend(), "deinterlace", moving).at(1), moving[1]));
    EXPECT_THAT(error_of([&] { filmed(backend(), "gaussian,deinterlace=order=top", still); }),
                HasSubstr("put this stage first"));
}

TEST_P(OverTime, DeinterlacingKeepsAStillLineAtTheEdgeOfFaintNoise) {
    std::vector<HostImage> images;
    for (const unsigned seed : {1, 2, 3})
        images.push_back(generate({40, 30}, 1, [grain = noise({40, 30}, 1, seed)](int x, int y, int /*c*/) {
            return y == 0 || y == 29 ? 0 : 178 + grain.at(x, y) / 64;
        }));
    for (const char* chain : {"deinterlace=order=top", "deinterlace=order=bottom"})
        EXPECT_TRUE(images_near(filmed(backend(), chain, images).at(1), images[1], 6)) << chain;
}

TEST_P(Shaking, FieldsAreTakenInTheirStatedOrderBeforeChromaIsEnlarged) {
    SKIP_WITHOUT("filters", "interlace");
    const Scratch folder;
    FFMPEG(
        folder,
        "-f lavfi -i 'color=blue:160x96:r=50:d=0.4[a];color=red:32x96:r=50[b];[a][b]overlay=8*n:shortest=1' "
        "-c:v ffv1 whole.mkv");
    const std::vector<Decoded> whole = read_clip(folder / "whole.mkv").frames;
    for (const std::string making :
         {"interlace=tff:0 -c:v ffv1", "interlace=bff:0,format=yuv420p10 -c:v ffv1",
          "interlace=bff:0 -c:v libx264 -qp 4 -flags +ildct+ilme"}) {
        FFMPEG(folder, "-y -i whole.mkv -vf " + making + " woven.mkv");
        const Outcome outcome = shell(
            folder,
            "framelane process woven.mkv -qy -p deinterlace -o out.mkv --codec ffv1 --backend " + GetParam());
        EXPECT_THAT(outcome.err, testing::Not(HasSubstr("interlaced")));
        const std::vector<Decoded> result = read_clip(folder / "out.mkv").frames;
        ASSERT_EQ(result.size(), whole.size() / 2);
        EXPECT_LT(mean_error(result[4].picture, whole[8].picture), 1) << making;
    }
}

TEST_P(OverTime, BlocksAreFoundWhereTheyHaveGone) {
    const auto pyramid = [&](double dx, double dy) {
        return make_match_pyramid(backend(),
                                  upload(backend(), generate({333, 210}, 1, [&](int x, int y, int /*c*/) {
                                             return landscape(x - dx, y - dy);
                                         })));
    };
    const MatchPyramid from = pyramid(0, 0), near = pyramid(0.3, -1), far = pyramid(-11.5, 14.25);
    const BlockMotion motion =
        find_block_motion(backend(), from, std::array{&near, &far}, {.memory = Memory::host});
    backend().finish();
    for (const auto& [target, x, y] : {std::tuple{0, 0.3, -1.0}, {1, -11.5, 14.25}}) {
        int right = 0;
        for (int i = 0; i < 100; ++i) {
            const BlockMatch match = motion.field.at(4 + i % 10, 1 + i / 10, target);
            const double miss =
                std::hypot(match.x + match.fine_x / 64.0 - x, match.y + match.fine_y / 64.0 - y);
            right += miss < 0.5 ? 1 : 0;
        }
        EXPECT_GE(right, 90) << target;
    }
}

/// The camera pans, and a dark square crosses the other way.
HostImage clean_frame(Size size, int channels, int frame) {
    return generate(size, channels, [&](int x, int y, int c) {
        const bool is_square = x >= 9 * frame && x < 9 * frame + 20 && y >= 20 && y < 40;
        return is_square ? 20 : landscape((x + 2 * frame) / 2.0, y / 2.0, c);
    });
}

std::vector<HostImage> noisy_frames(Size size, int channels, double sigma) {
    std::mt19937 random(1);
    std::normal_distribution<double> deviate;
    std::vector<HostImage> frames;
    for (int frame = 0; frame < 7; ++frame) {
        const HostImage clean = clean_frame(size, channels, frame);
        frames.push_back(generate(size, channels, [&](int x, int y, int c) {
            return clean.at(x, y, c) + sigma * deviate(random);
        }));
    }
    return frames;
}

TEST_P(OverTime, DenoisingBeatsAPlainMeanOfSevenExactMatchesAndLeavesNoGhost) {
    constexpr Size size{150, 100};
    for (const int channels : {1, 4}) {
        const std::vector<HostImage> noisy = noisy_frames(size, channels, 10);
        const std::vector<Frame> frames = run_frames(backend(), parse_chain("denoise"), noisy);
        const HostImage result = pictures_of(backend(), frames).at(3), clean = clean_frame(size, channels, 3);
        EXPECT_LT(mean_error(result, clean), mean_error(noisy[3], clean) / std::sqrt(7));
        // Luma is a weighted mean of three noisy colours.
        EXPECT_NEAR(field<double>(frames[3], "denoise", "noise"), channels == 1 ? 10 : 6.7, 1);
        double ghost = 0;
        for (int i = 0; i < 5 * 16; ++i)
            ghost += result.at(20 + i % 5, 22 + i / 5) - clean.at(20 + i % 5, 22 + i / 5);
        EXPECT_NEAR(ghost / (5 * 16), 0, 3);
    }
}

TEST_P(OverTime, DenoisingLeavesCleanFootageUnlessTold) {
    const std::vector<HostImage> clean = noisy_frames({150, 100}, 4, 0);
    EXPECT_TRUE(images_near(filmed(backend(), "denoise", clean).at(3), clean[3]));
    const std::vector<HostImage> still{noisy_frames({150, 100}, 1, 10).front()};
    const auto error = [&](const char* chain) {
        return mean_error(filmed(backend(), chain, still).at(0), clean_frame({150, 100}, 1, 0));
    };
    EXPECT_GT(error("denoise=strength=1"), 7);
    EXPECT_LT(error("denoise=strength=10"), 4);
    EXPECT_LT(error("denoise"), 4);
}

TEST_P(OverTime, DenoisingGivesTheSameBytesEverywhereAtAnySize) {
    const auto single = open_cpu_backend(1);
    for (const Size size : ragged_sizes) {
        std::vector<HostImage> images = noisy_frames(size, size.width % 2 == 0 ? 1 : 4, 25);
        images[5] = noise({size.width + 1, size.height});
        for (const char* chain : {"denoise", "denoise=strength=100"}) {
            const std::vector<HostImage> ours = filmed(backend(), chain, images),
                                         theirs = filmed(*single, chain, images);
            for (size_t i = 0; i < ours.size(); ++i) EXPECT_TRUE(images_near(ours[i], theirs[i])) << size;
        }
    }
}

TEST_P(Shaking, DenoisingKeepsDarkAndVividColoursAndLeavesCleanPlanes) {
    SKIP_WITHOUT("filters", "noise");
    const Scratch folder;
    const auto shown = [&](const std::string& file, const std::string& chain) {
        shell(folder, "framelane process " + file + " -qy -p " + chain +
                          " -o out.mkv --codec ffv1 --backend " + GetParam());
        return read_clip(folder / "out.mkv").frames.at(3).picture;
    };
    for (const std::string layout : {"format=yuv420p", "format=yuv422p10", "format=yuv444p,setsar=2"}) {
        const std::string making =
            "-y -f lavfi -i 'color=0x100400:160x96:d=0.3,drawbox=0:0:80:96:red:t=fill,format=yuv444p' -c:v "
            "ffv1 -vf ";
        FFMPEG(folder, making + layout + " clean.mkv");
        FFMPEG(folder, fmt::format("{}noise=alls=18:allf=t,{} noisy.mkv", making, layout));
        const HostImage clean = shown("clean.mkv", "flip");
        EXPECT_TRUE(images_near(shown("clean.mkv", "denoise,flip"), clean)) << layout;
        EXPECT_GT(mean_error(shown("noisy.mkv", "flip"), clean), 4) << layout;
        EXPECT_LT(mean_error(shown("noisy.mkv", "denoise,flip"), clean), 1) << layout;
    }
}

TEST_P(Shaking, DenoisingFindsTheBlotchesThatAnEncoderLeaves) {
    SKIP_WITHOUT("filters", "noise");
    const Scratch folder;
    FFMPEG(folder,
           "-f lavfi -i color=0x505050:s=80x60:d=0.4,noise=c0s=7:c0f=t,scale=320:240 -c:v libx264 -crf 20 "
           "in.mp4");
    shell(folder, "framelane process in.mp4 -p denoise --codec ffv1 -o out.mkv --backend " + GetParam());
    const auto error = [&](const char* name) {
        return mean_error(read_clip(folder / name).frames.at(5).picture, HostImage({320, 240}, 4, 0x50));
    };
    EXPECT_LT(error("out.mkv"), error("in.mp4") * 0.6);
}

TEST_P(OverTime, DenoisingTakesNoBlurThatPassesForNoise) {
    std::vector<HostImage> images(7);
    for (int i = 0; i < 7; ++i)
        images[i] = generate({320, 240}, 1, [&](int x, int y, int /*c*/) {
            return 120 + 9 * std::sin(x / 11.0 + 0.9 * i) + 9 * std::sin(y / 9.0 + x / 40.0 - 1.1 * i) +
                   20 * std::sin(x / 90.0 + 1.2 * i);
        });
    EXPECT_TRUE(images_near(filmed(backend(), "denoise", images)[3], images[3]));
}

struct Pose {
    double x = 0, y = 0, degrees = 0;
};

/// A quarter of the picture is a textured passer-by.
std::vector<HostImage> shots_from(const std::vector<Pose>& poses) {
    constexpr Size size{256, 160};
    std::vector<HostImage> images;
    for (const Pose& pose : poses) {
        const double walked = 3.0 * static_cast<double>(images.size());
        const double cosine = std::cos(pose.degrees * std::numbers::pi / 180),
                     sine = std::sin(pose.degrees * std::numbers::pi / 180);
        images.push_back(generate(size, 1, [&](int x, int y, int /*c*/) {
            if (x >= walked && x < walked + 64) return landscape(y + 500, x - walked);
            return landscape(pose.x + (x - 127.5) * cosine - (y - 79.5) * sine,
                             pose.y + (x - 127.5) * sine + (y - 79.5) * cosine);
        }));
    }
    return images;
}

std::vector<Pose> shaking(double pan) {
    std::mt19937 random(1);
    std::normal_distribution<double> deviate;
    std::vector<Pose> poses(40);
    for (int i = 0; Pose & pose : poses)
        pose = {pan * i++ + 2 * deviate(random), 2 * deviate(random), 0.4 * deviate(random)};
    return poses;
}

/// Where in the scene a point of a frame's picture lies.
Point seen_at(const Frame& frame, const Pose& pose, Point point) {
    const Point source = frame.mapping().value().to_source(point);
    const double angle = pose.degrees * std::numbers::pi / 180, x = source.x - 128, y = source.y - 80;
    return {pose.x + x * std::cos(angle) - y * std::sin(angle),
            pose.y + x * std::sin(angle) + y * std::cos(angle)};
}

TEST_P(Shaking, ShakeGoesAndAPanStays) {
    for (const double pan : {0, 3}) {
        const std::vector<Pose> poses = shaking(pan);
        const std::vector<Frame> frames = run_frames(backend(), parse_chain("stabilize"), shots_from(poses));
        for (size_t i = 10; i < 30; ++i) {
            const Point from = seen_at(frames[i], poses[i], {200, 40}),
                        to = seen_at(frames[i + 1], poses[i + 1], {200, 40});
            EXPECT_NEAR(to.x - from.x, pan, 0.3) << i;
            EXPECT_NEAR(to.y - from.y, 0, 0.3) << i;
        }
        for (const HostImage& picture : pictures_of(backend(), frames))
            EXPECT_GT(std::ranges::min(picture.bytes), 20);
    }
}

TEST_P(Shaking, ALiveInputIsSteadiedWithoutDelay) {
    const std::vector<Pose> poses = shaking(2);
    Engine engine(backend(), parse_chain("stabilize"));
    Point last;
    for (size_t i = 0; const HostImage& image : shots_from(poses)) {
        auto source = std::make_shared<SourceFrame>(*make_source(backend(), image, static_cast<int64_t>(i)));
        source->is_live = true;
        engine.push(source);
        const Point now = seen_at(engine.pop(Wait::for_device).value(), poses[i], {128, 80});
        if (i++ > 25) {
            EXPECT_NEAR(std::hypot(now.x - last.x - 2, now.y - last.y), 0, 0.7);
        }
        last = now;
    }
}

TEST_P(Shaking, ACutStartsAfreshAndACropStaysSteady) {
    const std::vector<HostImage> second = shots_from(shaking(0));
    std::vector both(6, scene(second[0].size));
    both.insert(both.end(), second.begin(), second.end());
    const std::string chain = "stabilize,crop=x=50:y=30:width=100:height=80";
    const std::vector<HostImage> alone = filmed(backend(), chain, second),
                                 after_cut = filmed(backend(), chain, both);
    for (size_t i = 0; i < alone.size(); ++i) {
        EXPECT_TRUE(images_near(after_cut[6 + i], alone[i])) << i;
        EXPECT_EQ(alone[i].size, alone[0].size);
    }
}

}  // namespace
}  // namespace framelane::test
