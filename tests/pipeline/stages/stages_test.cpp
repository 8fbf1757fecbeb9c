#include <fmt/format.h>

#include <random>

#include "kernels/devices.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
namespace ref = reference;

ON_EVERY_BACKEND(Stages);

using Model = std::function<HostImage(const HostImage&)>;

HostImage combined(const HostImage& a, const HostImage& b,
                   const std::function<double(double, double)>& function) {
    return generate(a.size, a.channels, [&](int x, int y, int c) {
        return function(a.at(x, y, c), b.at(x, y, b.channels == 1 ? 0 : c));
    });
}

void expect_stage(Backend& backend, const std::string& chain, int tolerance, const Model& model,
                  bool on_luma = false) {
    for (const Size size : ragged_sizes)
        for (const int channels : {1, 4}) {
            const HostImage input = scene(size, channels);
            // Luma has its own test. Starting from the product's keeps a rounding there from being amplified.
            const HostImage expected = model(on_luma ? picture_after(backend, "gray", input) : input);
            EXPECT_TRUE(images_near(picture_after(backend, chain, input), expected, tolerance)) << chain;
        }
}

TEST_P(Stages, PictureStagesMatchReference) {
    expect_stage(backend(), "gray,sobel,source", 0, [](const HostImage& in) { return in; });
    expect_stage(backend(), "gray", 1, ref::luma);
    expect_stage(backend(), "resize=width=20:height=11", 1,
                 [](const HostImage& in) { return ref::resize(in, {20, 11}); });
    expect_stage(backend(), "levels=black=50:white=150:gamma=2:invert=true", 1, [](const HostImage& in) {
        return combined(in, in, [](double level, double /*same*/) {
            return 255 - 255 * std::sqrt(std::clamp((level - 50) / 100, 0.0, 1.0));
        });
    });
    for (int left = 1; left <= 9; ++left) {
        const HostImage input = scene({40, 20}, left % 2 == 0 ? 1 : 4);
        const HostImage part = generate({40 - left, 7}, input.channels,
                                        [&](int x, int y, int c) { return input.at(left + x, 3 + y, c); });
        EXPECT_TRUE(
            images_near(picture_after(backend(), fmt::format("crop=x={}:y=3:height=7,median", left), input),
                        ref::rank(part, 1, 0.5)));
    }
    EXPECT_EQ(run_chain(backend(), "resize=width=100", scene({400, 90})).size(), (Size{100, 23}));
}

TEST_P(Stages, FiltersMatchReference) {
    expect_stage(backend(), "gaussian=sigma=1.5:border=wrap", 1,
                 [](const HostImage& in) { return ref::gaussian(in, 1.5, Border::wrap); });
    expect_stage(backend(), "box=radius=2", 1, [](const HostImage& in) { return ref::box(in, 2); });
    expect_stage(backend(), "box=radius=9", 0, [](const HostImage& in) { return ref::box(in, 9); });
    expect_stage(backend(), "convolve=row=-1 0 1:column=1 3:absolute=true:offset=5", 1,
                 [](const HostImage& in) {
                     return ref::separable(in, {-1, 0, 1}, {0.25, 0.75}, Border::reflect, 5, true);
                 });
    expect_stage(backend(), "sharpen=amount=1", 1, [](const HostImage& in) {
        return combined(in, ref::gaussian(in, 1.5),
                        [](double sharp, double soft) { return 2 * sharp - soft; });
    });
    expect_stage(backend(), "sobel", 0,
                 [](const HostImage& in) { return ref::edges(in, EdgeFilter::sobel_magnitude); });
    expect_stage(backend(), "sobel=direction=y", 0,
                 [](const HostImage& in) { return ref::edges(in, EdgeFilter::sobel_y); });
    expect_stage(backend(), "laplacian", 0,
                 [](const HostImage& in) { return ref::edges(in, EdgeFilter::laplacian); });
    expect_stage(backend(), "median", 0, [](const HostImage& in) { return ref::rank(in, 1, 0.5); });
    expect_stage(backend(), "erode=radius=2,dilate", 0,
                 [](const HostImage& in) { return ref::rank(ref::rank(in, 2, 0), 1, 1); });
    expect_stage(backend(), "bilateral=radius=2", 1,
                 [](const HostImage& in) { return ref::bilateral(in, 2, 3, 30); });
    expect_stage(backend(), "median=radius=0,erode=radius=0,box=radius=0", 0,
                 [](const HostImage& in) { return in; });
}

TEST_P(Stages, StagesOnLumaMatchReference) {
    const auto above = [](const HostImage& in, const HostImage& base, double level) {
        return combined(in, base,
                        [=](double value, double floor) { return value > floor + level ? 255 : 0; });
    };
    expect_stage(backend(), "canny", 0, [](const HostImage& in) { return ref::canny(in, 50, 150); }, true);
    expect_stage(
        backend(), "threshold", 0, [&](const HostImage& in) { return above(in, HostImage(in.size), 127); },
        true);
    expect_stage(
        backend(), "threshold=mode=otsu", 0,
        [&](const HostImage& in) { return above(in, HostImage(in.size), ref::otsu_level(in)); }, true);
    expect_stage(
        backend(), "threshold=mode=adaptive:radius=4", 0,
        [&](const HostImage& in) { return above(in, ref::box(in, 4, Border::replicate), -5); }, true);
    expect_stage(
        backend(), "integral=show=mean:radius=3", 0, [](const HostImage& in) { return ref::box(in, 3); },
        true);
    expect_stage(
        backend(), "integral=show=deviation", 1, [](const HostImage& in) { return ref::deviation(in, 7); },
        true);
}

TEST_P(Stages, EqualisationKeepsColor) {
    const auto keeping_color = [&](const Model& on_gray) -> Model {
        return [&, on_gray](const HostImage& in) {
            const HostImage before = picture_after(backend(), "gray", in), after = on_gray(before);
            return generate(in.size, in.channels, [&](int x, int y, int c) {
                return in.at(x, y, c) + after.at(x, y) - before.at(x, y);
            });
        };
    };
    expect_stage(backend(), "equalize", 1, keeping_color(ref::equalize));
    expect_stage(backend(), "clahe=tiles=3:clip=4", 1,
                 keeping_color([](const HostImage& gray) { return ref::clahe(gray, 3, 4); }));
}

TEST_P(Stages, PyramidShowsALevelOrAll) {
    const auto detail = [](const HostImage& in) {
        return combined(in, ref::pyramid_up(ref::pyramid_down(in), in.size),
                        [](double fine, double coarse) { return 128 + fine - coarse; });
    };
    expect_stage(backend(), "pyramid=level=2", 0,
                 [](const HostImage& in) { return ref::pyramid_down(ref::pyramid_down(in)); });
    expect_stage(backend(), "pyramid=kind=laplacian", 0,
                 [&](const HostImage& in) { return detail(ref::pyramid_down(in)); });

    const HostImage input = scene({65, 47}, 4),
                    mosaic = picture_after(backend(), "pyramid=mosaic=true", input);
    ASSERT_EQ(mosaic.size, (Size{98, 47}));
    const auto part = [&](Rect rect) {
        return generate(rect.size(), 4,
                        [&](int x, int y, int c) { return mosaic.at(rect.x + x, rect.y + y, c); });
    };
    EXPECT_TRUE(images_near(part({0, 0, 65, 47}), input));
    EXPECT_TRUE(images_near(part({65, 24, 17, 12}), ref::pyramid_down(ref::pyramid_down(input))));
}

TEST_P(Stages, MeasuresLeaveThePictureAndReportInSourcePixels) {
    HostImage input = generate({60, 40}, 4, [](int /*x*/, int /*y*/, int c) { return 100 + 10 * c; });
    for (int c = 0; c < 3; ++c) {
        input.at(31, 17, c) = 255;
        input.at(12, 30, c) = 0;
    }
    Frame frame = run_chain(
        backend(), "histogram,integral,crop=x=10:y=10,stats=profiles=true:color=true,source,stats@again",
        input);
    EXPECT_TRUE(images_near(download(backend(), frame.picture(backend())), input));
    using Counts = std::vector<int64_t>;
    EXPECT_EQ(field<Counts>(frame, "histogram", "luma").at(108), 2398);
    EXPECT_EQ(field<Counts>(frame, "histogram", "blue").at(120), 2398);
    EXPECT_EQ(field<int64_t>(frame, "integral", "square_sum"), 2398 * 108 * 108 + 255 * 255);
    EXPECT_EQ(field<Counts>(frame, "stats", "max_at"), (Counts{31, 17}));
    EXPECT_EQ(field<Counts>(frame, "stats", "min_at"), (Counts{12, 30}));
    EXPECT_DOUBLE_EQ(field<std::vector<double>>(frame, "stats", "rows").at(7), (49 * 108 + 255) / 50.0);
    EXPECT_DOUBLE_EQ(field<std::vector<double>>(frame, "stats", "columns").at(2), 29 * 108 / 30.0);
    EXPECT_DOUBLE_EQ(field<std::vector<double>>(frame, "stats", "color_mean").at(1),
                     (1498 * 110 + 255) / 1500.0);
    EXPECT_DOUBLE_EQ(field<double>(frame, "again", "mean"), (2398 * 108 + 255) / 2400.0);
}

TEST_P(Stages, MotionFollowsARunningBackground) {
    for (const Size size : ragged_sizes) {
        std::vector<HostImage> inputs(20);
        for (int i = 0; i < 20; ++i)
            inputs[i] = generate(
                size, 1, [&](int x, int y, int /*c*/) { return x / 4 == i % 9 ? 221 : 60 + y % 9 + i; });
        std::vector<double> background(inputs[0].bytes.begin(), inputs[0].bytes.end());
        for (Frame& frame :
             run_frames(backend(), parse_chain("motion=rate=0.25:exposure=false:ghosts=false"), inputs)) {
            const HostImage& input = inputs[frame.source().index];
            HostImage mask(size);
            for (size_t i = 0; i < background.size(); ++i) {
                mask.bytes[i] = std::abs(input.bytes[i] - std::round(background[i])) > 25 ? 255 : 0;
                const double warming =
                    frame.source().index < 16 ? 1 / static_cast<double>(frame.source().index + 1) : 0;
                background[i] +=
                    (input.bytes[i] - background[i]) * std::max(mask.bytes[i] != 0 ? 0.0625 : 0.25, warming);
            }
            EXPECT_TRUE(images_near(download(backend(), frame.picture(backend())), mask));
            EXPECT_DOUBLE_EQ(
                field<double>(frame, "motion", "fraction"),
                static_cast<double>(std::ranges::count(mask.bytes, 255)) / static_cast<double>(size.area()));
        }
    }
}

TEST_P(Stages, SceneCutMeasuresEachMetric) {
    for (const Size size : ragged_sizes) {
        const HostImage a = scene(size), b = noise(size);
        double l1 = 0, l2 = 0;
        for (int level = 0; level < 256; ++level) {
            const double difference = (1.0 * ref::histogram(a)[level] - ref::histogram(b)[level]) /
                                      static_cast<double>(size.area());
            l1 += std::abs(difference) / 2;
            l2 += difference * difference / 2;
        }
        const auto frames =
            run_frames(backend(), parse_chain("scenecut@l1,scenecut@l2=metric=l2"), {a, a, b});
        EXPECT_EQ(field<double>(frames[1], "l1", "distance"), 0);
        EXPECT_NEAR(field<double>(frames[2], "l1", "distance"), l1, 1e-12);
        EXPECT_NEAR(field<double>(frames[2], "l2", "distance"), std::sqrt(l2), 1e-12);
    }
    const auto ramp = [](int rows_rising, int lift) {
        return generate({340, 160}, 1, [=](int x, int y, int /*c*/) {
            return lift + (y < 10 * rows_rising ? x : 339 - x) / 2.0;
        });
    };
    const auto frames = run_frames(backend(), parse_chain("scenecut=metric=hamming"),
                                   {ramp(16, 0), ramp(16, 60), ramp(8, 60)});
    EXPECT_FALSE(field<bool>(frames[1], "scenecut", "cut"));
    EXPECT_TRUE(field<bool>(frames[2], "scenecut", "cut"));
    EXPECT_EQ(field<double>(frames[2], "scenecut", "distance"), 0.5);
}

TEST_P(Stages, ImpossibleChainsAreRefusedByName) {
    const std::pair<std::string, std::string> cases[] = {
        {"crop@door=x=50:width=20", "door: 20x0 at (50, 0) is not inside the picture, which is 64x48"},
        {"crop=y=48", "crop: "},
        {"pyramid=mosaic=true,hog", "hog: positions in a mosaic"},
        {"resize=width=30000:height=30000", "resize: 30000x30000 is beyond the limit"},
        {"levels=black=200:white=100", "levels: black must be less than white"},
        {"convolve=row=", "convolve: a filter takes 1 to 511 taps"},
        {"hog=min_height=0.001", "hog: the search would cover"},
        {"hog=min_height=90:max_height=50", "hog: max_height"},
        {"hog=model=missing.json", "hog: missing.json: No such file"},
    };
    for (const auto& mistake : cases)
        EXPECT_THAT(error_of([&] { run_chain(backend(), mistake.first, scene({64, 48})); }),
                    HasSubstr(mistake.second));
}

Chain random_chain(std::mt19937& random) {
    const auto fraction = [&] { return static_cast<double>(random() % 1001) / 1000; };
    Chain chain;
    for (auto count = 1 + random() % 5; count > 0; --count) {
        StageSettings& stage = chain.emplace_back(*stage_types()[random() % stage_types().size()]);
        // These need downloads or a compiler, and have their own tests.
        stage.enabled = !stage.type->runs_network && stage.type->for_code == nullptr;
        if (!stage.enabled) continue;
        for (const Param& param : stage.params()) {
            if (random() % 2 == 0) continue;
            // Positions and sizes have sliders for whole frames, and these pictures are small.
            const double high = param.slider.high > 1000 ? 60 : param.slider.high,
                         number = std::lerp(param.slider.low, high, fraction());
            if (!param.choices.empty())
                stage.set(param.name, std::string(param.choices[random() % param.choices.size()]));
            else if (param.kind == ParamKind::flag)
                stage.set(param.name, fraction() < 0.5);
            else if (param.kind == ParamKind::list)
                stage.set(param.name, std::vector(1 + random() % 20, fraction() - 0.3));
            else
                stage.set(param.name, param.kind == ParamKind::integer ? std::round(number) : number);
        }
        if (stage.type->name != "hog") continue;
        stage.set("threshold", 100.0);                    // Scores are floats, and have their own tests.
        stage.set("min_height", 50.0 + 50 * fraction());  // Less would enlarge the picture for seconds.
        stage.set("scale", 1.3);
    }
    assign_ids(chain);
    return chain;
}

// The other side is the CPU backend on one thread, so on the CPU this shows that threads make no difference.
TEST_P(Stages, RandomChainsGiveTheSameBytesEverywhere) {
    const auto single = open_cpu_backend(1);
    std::mt19937 random(2026);
    int worked = 0;
    for (int round = 0; round < 180; ++round) {
        const Chain chain = random_chain(random);
        const Size size{static_cast<int>(1 + random() % (round % 10 == 0 ? 500 : 90)),
                        static_cast<int>(1 + random() % (round % 10 == 0 ? 300 : 70))};
        const int channels = random() % 2 == 0 ? 1 : 4;
        SCOPED_TRACE(testing::Message() << chain_text(chain) << " on " << size << "x" << channels);
        const std::vector<HostImage> inputs{scene(size, channels, round), noise(size, channels, round)};
        std::vector<Frame> ours, theirs;
        ASSERT_EQ(error_of([&] { ours = run_frames(backend(), chain, inputs); }),
                  error_of([&] { theirs = run_frames(*single, chain, inputs); }));
        for (size_t i = 0; i < ours.size(); ++i) {
            EXPECT_TRUE(ours[i].reports == theirs[i].reports);
            EXPECT_TRUE(images_near(download(backend(), ours[i].picture(backend())),
                                    download(*single, theirs[i].picture(*single))));
        }
        worked += ours.empty() ? 0 : 1;
    }
    EXPECT_GT(worked, 100);
}

}  // namespace
}  // namespace framelane::test
