#include <fmt/format.h>

#include "kernels/devices.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/engine/tuned_engine.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Running);

/// Stands in for a detector: finds one box, on the host, in the frames that `found` names.
StageSettings detector_for(std::vector<int64_t> found) {
    struct Scripted : Stage {
        std::vector<int64_t> frames;
        void run(Step& step) override {
            step.then([this](Step& done) {
                if (std::ranges::count(frames, done.frame.source().index) > 0)
                    done.frame.detections.push_back({{20, 10, 20, 30}, 1, "person"});
            });
        }
        int look_ahead() const override { return 0; }
    };
    static const StageType type{
        {.name = "scripted"}, {}, [](std::span<const Value> values) -> std::unique_ptr<Stage> {
            auto stage = std::make_unique<Scripted>();
            for (const double frame : std::get<std::vector<double>>(values[0]))
                stage->frames.push_back(std::lround(frame));
            return stage;
        }};
    StageSettings settings(type);
    settings.id = "scripted";
    settings.values = {std::vector<double>(found.begin(), found.end())};
    return settings;
}

Chain after_detector(const std::vector<int64_t>& found, std::string_view rest) {
    Chain chain = parse_chain(rest);
    chain.insert(chain.begin(), detector_for(found));
    return chain;
}

TEST_P(Running, RedactionHoldsThroughGapsAndEitherSide) {
    const HostImage white({64, 48}, 4, 255);
    std::string hidden;
    for (Frame& frame :
         run_frames(backend(), after_detector({5, 6, 10, 19}, "redact=mode=fill:hold=2:padding=0.1,stats"),
                    std::vector(20, white))) {
        const bool is_hidden = field<int64_t>(frame, "stats", "min") == 0;
        hidden += is_hidden ? '#' : '.';
        const auto covered = [&](int x, int y, int /*c*/) {
            return is_hidden && x >= 18 && x < 42 && y >= 7 && y < 43 ? 0 : 255;
        };
        EXPECT_TRUE(
            images_near(download(backend(), frame.picture(backend())), generate(white.size, 4, covered)));
    }
    EXPECT_EQ(hidden, "...##########....###");
}

TEST_P(Running, RedactionRemovesDetailAtAnyScaleOfThePicture) {
    for (const char* mode : {"blur", "pixelate"}) {
        const Chain chain = after_detector({0}, fmt::format("resize=scale=2,stats@before,redact=padding=0:"
                                                            "mode={},crop=x=20:y=10:width=20:height=30,stats",
                                                            mode));
        const Frame frame = run_frames(backend(), chain, {noise({64, 48})}).at(0);
        EXPECT_LT(field<double>(frame, "stats", "stddev"), field<double>(frame, "before", "stddev") / 2)
            << mode;
    }
}

std::vector<HostImage> moving_scenes(int count) {
    std::vector<HostImage> images;
    images.reserve(count);
    for (int i = 0; i < count; ++i) images.push_back(scene({64, 48}, 1, i));
    return images;
}

TEST_P(Running, RetuningAFrameChangesNothingForLaterOnes) {
    const auto inputs = moving_scenes(12);
    const Chain chain = after_detector({2, 8}, "motion=show=picture,redact=hold=2,scenecut,stats");
    const std::vector<Frame> expected = run_frames(backend(), chain, inputs);

    Engine engine(backend(), chain);
    for (int i = 0; i < 12; ++i) engine.push(make_source(backend(), inputs[i], i));
    for (const Frame& wanted : expected) {
        Frame frame = engine.pop(Wait::to_the_end).value();
        for (const Chain& tuned :
             {after_detector({}, "motion=rate=1:show=picture,redact=hold=0,scenecut,stats"), chain}) {
            const std::array<const Frame*, 1> again{&frame};
            engine.set_chain(tuned, again);
            frame = engine.pop(Wait::to_the_end).value();
        }
        EXPECT_EQ(frame.source().index, wanted.source().index);
        EXPECT_TRUE(frame.reports == wanted.reports) << "frame " << wanted.source().index;
    }
    EXPECT_TRUE(engine.is_empty());
}

TEST_P(Running, ResetForgetsAndLookAheadWaitsForInput) {
    const auto inputs = moving_scenes(3);
    Engine engine(backend(), parse_chain("motion,redact=hold=1"));
    engine.push(make_source(backend(), inputs[0]));
    EXPECT_FALSE(engine.pop(Wait::for_device));
    engine.push(make_source(backend(), inputs[1], 1));
    EXPECT_TRUE(engine.pop(Wait::for_device));
    engine.reset();
    engine.push(make_source(backend(), inputs[2], 2));
    EXPECT_EQ(field<double>(engine.pop(Wait::to_the_end).value(), "motion", "fraction"), 0);
}

TEST_P(Running, AChainThatRefusesAFrameGivesWayToTheLastGoodOne) {
    std::string refusal;
    TunedEngine engine(backend(), parse_chain("stats"), [&](const std::string& reason) { refusal = reason; });
    engine.push(make_source(backend(), scene({64, 48})));
    EXPECT_FALSE(engine.try_chain(parse_chain("hog=model=missing.json")));
    EXPECT_TRUE(engine.try_chain(parse_chain("gray,crop=x=500")));
    EXPECT_EQ(engine.pop(Wait::for_device).value().reports.size(), 1);
    EXPECT_THAT(refusal, testing::StartsWith("crop: "));
    EXPECT_EQ(chain_text(engine.chain()), "stats");
}

TEST_P(Running, AWarmChainOfEveryStageAllocatesNothing) {
    Chain chain = after_detector({0, 9, 19, 29, 39},
                                 "threshold=mode=otsu,source,box@wide=radius=9,gaussian@long=sigma=4,"
                                 "integral@spread=show=deviation,source");
    for (const StageType* type : stage_types())
        if (type->name != "import") chain.emplace_back(*type);
    assign_ids(chain);
    Engine engine(backend(), chain);
    const SourceFrame first = *make_source(backend(), scene({640, 480}, 4));
    const auto allocations = [&] {
        return backend().pool(Memory::device).allocations() + backend().pool(Memory::host).allocations();
    };
    int64_t when_warm = 0;
    for (int i = 0; i < 40; ++i) {
        if (i == 20) when_warm = allocations();
        auto source = std::make_shared<SourceFrame>(first);
        source->index = i;
        engine.push(source);
        while (engine.pop(Wait::for_device)) {
        }
    }
    EXPECT_GT(when_warm, 0);
    EXPECT_EQ(allocations(), when_warm);
}

std::vector<Detection> detect(Backend& backend, std::string_view chain, const SourcePointer& source) {
    Engine engine(backend, parse_chain(chain));
    engine.push(source);
    return engine.pop(Wait::to_the_end).value().detections;
}

double best_overlap(const Box& box, const std::vector<Detection>& detections) {
    double best = 0;
    for (const Detection& detection : detections)
        best = std::max(best, intersection_over_union(box, detection.box));
    return best;
}

TEST_P(Running, DefaultsFindTheSmallPeopleInTheSample) {
    // Model-labelled, from looking at this frame.
    const Box people[] = {{206, 161, 24, 69}, {360, 211, 36, 82}, {502, 223, 30, 85},
                          {590, 219, 34, 88}, {589, 131, 27, 70}, {679, 106, 20, 52}};
    const SourcePointer source = sample_frames(backend(), 1, 4).at(0);
    const auto found = detect(backend(), "hog", source);
    for (const Box& person : people) EXPECT_GT(best_overlap(person, found), 0.6) << person.x;
    EXPECT_LE(found.size(), 9);
    EXPECT_TRUE(std::ranges::is_sorted(found, std::greater{}, &Detection::score));
    EXPECT_TRUE(found == detect(backend(), "gray,hog", source));
    EXPECT_TRUE(found == detect(backend(), "gaussian,source,hog", source));

    for (const char* chain : {"crop=x=481:y=151,hog=min_height=70",
                              "crop=x=400,resize=width=500:height=800,hog=min_height=70:max_height=100",
                              "hog=grouping=opencv:min_height=70"})
        EXPECT_GT(best_overlap(people[3], detect(backend(), chain, source)), 0.6) << chain;
    for (const Detection& tall :
         detect(backend(), "hog=min_height=100:max_height=130:threshold=-1:padding=0:boxes=window", source))
        EXPECT_THAT(tall.box.height * 0.75, testing::AllOf(testing::Gt(99.5), testing::Lt(130.5)));
    EXPECT_TRUE(run_chain(backend(), "hog", scene({1, 1})).detections.empty());
}

TEST_F(GpuTest, BackendsFindTheSamePeopleInTheWholeSample) {
    const auto cpu = open_cpu_backend();
    const auto on_gpu = sample_frames(backend(), 80), on_cpu = sample_frames(*cpu, 80);
    std::array<int, 2> found{}, matched{};
    for (size_t i = 0; i < on_gpu.size(); ++i) {
        const std::array sides{detect(backend(), "hog", on_gpu[i]), detect(*cpu, "hog", on_cpu[i])};
        for (const int side : {0, 1})
            for (const Detection& detection : sides[side]) {
                ++found[side];
                matched[side] += best_overlap(detection.box, sides[1 - side]) >= 0.5 ? 1 : 0;
            }
    }
    EXPECT_TRUE(on_gpu.at(0)->decoded_on_gpu);
    for (const int side : {0, 1}) EXPECT_GE(matched[side], 0.98 * std::max(found[side], 400));
}

}  // namespace
}  // namespace framelane::test
