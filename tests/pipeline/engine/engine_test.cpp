// When the engine runs what, and what a stage may do in each phase.
#include <gmock/gmock.h>

#include "kernels/error.hpp"
#include "pipeline/engine/precompute.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/slow_backend.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Running);

using testing::ElementsAre;

template <class Phase>
constexpr bool can_remember = requires(Phase& step) { step.set_state(1); };
template <class Phase>
constexpr bool can_replace = requires(Phase& step) { step.replace(Picture{}); };
template <class Phase>
constexpr bool can_enqueue = requires(Phase& step) { step.backend(); };

static_assert(can_remember<Step> && can_remember<MeasureStep> && !can_remember<HostStep>);
static_assert(can_replace<Step> && !can_replace<HostStep> && !can_replace<MeasureStep>);
static_assert(can_enqueue<Step> && can_enqueue<MeasureStep> && !can_enqueue<HostStep>);

void push_frames(Engine& engine, Backend& backend, int first, int count) {
    for (int i = first; i < first + count; ++i) engine.push(make_source(backend, scene({64, 48}, 1, i), i));
}

TEST_P(Running, UsingWhatTheStageDidNotAskForIsAnError) {
    const auto error_in = [&](Needs needs, void (*run)(Step&)) {
        return error_of([&] { run_frames(backend(), {scripted_stage("s", needs, run)}, {scene({8, 8})}); });
    };
    EXPECT_EQ(error_in({}, [](Step& step) { step.set_state(1); }),
              "s: the stage's needs() must ask for order");
    EXPECT_EQ(error_in({}, [](Step& step) { step.detections(); }),
              "s: the stage's needs() must ask for results");
    EXPECT_EQ(error_in({.pixels = false}, [](Step& step) { step.luma(); }),
              "s: the stage's needs() must ask for pixels");
    EXPECT_EQ(error_in({.results = true}, [](Step& step) { step.ahead(1); }),
              "s: the stage's needs() must ask for more frames_ahead");
}

TEST(Scheduling, HostWorkWaitsForTheDeviceWhileLaterFramesStart) {
    SlowBackend backend;
    std::string log;
    Engine engine(backend, {scripted_stage("s", {}, [&](Step& step) {
                      step.luma();
                      log += 'D';
                      step.then([&](HostStep& /*done*/) { log += 'H'; });
                  })});
    // Only the first frames are all timed, and the others share their markers differently.
    for (int first = 0; first < 30; first += 3) {
        log.clear();
        push_frames(engine, backend, first, 2);
        EXPECT_FALSE(engine.is_full());
        push_frames(engine, backend, first + 2, 1);
        EXPECT_TRUE(engine.is_full());
        EXPECT_FALSE(engine.pop(Wait::no));
        EXPECT_EQ(log, "DDD");
        backend.catch_up();
        for (int i = first; i < first + 3; ++i) EXPECT_EQ(engine.pop(Wait::no).value().source().index, i);
        EXPECT_EQ(log, "DDDHHH");
    }
    EXPECT_EQ(backend.waits(), 0);
}

TEST(Scheduling, HostWorkWaitsEachTimeThatAFrameReturnsToTheDevice) {
    SlowBackend backend;
    int checked = 0;
    const auto check = [&](Step& step) {
        step.then([&, enqueued = step.backend().mark()](HostStep& /*done*/) {
            EXPECT_TRUE(enqueued->reached());
            ++checked;
        });
    };
    run_frames(backend,
               {scripted_stage("first", {}, check), scripted_stage("second", {.results = true}, check)},
               std::vector(30, scene({8, 8})));
    EXPECT_EQ(checked, 60);
}

TEST(Scheduling, HostWorkWaitsForSideWorkToo) {
    struct Errand : SideWork {
        bool is_done() const override { return has_been_awaited; }
        void wait() const override { has_been_awaited = true; }
        double milliseconds() const override { return 1000; }

        mutable bool has_been_awaited = false;
    };
    SlowBackend backend;
    Engine engine(backend, {scripted_stage("s", {.frames_aside = 2}, [](Step& step) {
                      const auto errand = std::make_shared<Errand>();
                      step.then(errand, [errand](HostStep& /*done*/) { EXPECT_TRUE(errand->is_done()); });
                  })});
    push_frames(engine, backend, 0, 4);
    EXPECT_FALSE(engine.is_full());
    EXPECT_FALSE(engine.pop(Wait::no));
    EXPECT_GE(engine.pop(Wait::for_device).value().times.at(0).milliseconds, 1000);
}

TEST(Scheduling, ALongRunGoesOnTimingASampleOfItsFrames) {
    SlowBackend backend;
    const std::vector<Frame> frames =
        run_frames(backend, parse_chain("stats"), std::vector(200, scene({8, 8})));
    const auto is_timed = [](const Frame& frame) { return !frame.times.empty(); };
    EXPECT_THAT(std::count_if(frames.begin() + 100, frames.end(), is_timed),
                testing::AllOf(testing::Gt(2), testing::Lt(20)));
}

TEST(Scheduling, AStageSeesTheResultsOfEveryFrameThatItLooksAheadTo) {
    SlowBackend backend;
    Chain chain = after_detector({1, 3}, "stats");
    std::vector<std::string> seen;
    chain.push_back(scripted_stage("s", {.frames_ahead = 2}, [&](Step& step) {
        std::string& counts = seen.emplace_back();
        for (int distance = 0; distance <= step.frames_ahead(); ++distance)
            counts += std::to_string(step.ahead(distance).detections.size());
    }));
    Engine engine(backend, chain);
    push_frames(engine, backend, 0, 4);
    EXPECT_FALSE(engine.is_full());
    EXPECT_TRUE(engine.pop(Wait::for_device));
    EXPECT_TRUE(engine.pop(Wait::for_device));
    EXPECT_FALSE(engine.pop(Wait::for_device));
    EXPECT_THAT(seen, ElementsAre("010", "101"));
    EXPECT_TRUE(engine.pop(Wait::to_the_end));
    EXPECT_TRUE(engine.pop(Wait::to_the_end));
    EXPECT_THAT(seen, ElementsAre("010", "101", "01", "1"));
}

TEST(Scheduling, AFrameWithoutDeviceWorkDoesNotOvertakeAnOlderOne) {
    SlowBackend backend;
    std::vector<int64_t> order;
    Engine engine(backend, {scripted_stage("first", {.order = true},
                                           [](Step& step) {
                                               if (step.source().index == 0) step.luma();
                                           }),
                            scripted_stage("second", {.order = true, .results = true},
                                           [&](Step& step) { order.push_back(step.source().index); })});
    push_frames(engine, backend, 0, 3);
    EXPECT_TRUE(engine.pop(Wait::for_device));
    EXPECT_THAT(order, ElementsAre(0, 1, 2));
}

TEST(Scheduling, TrackingNeverWaitsForTheDevice) {
    SlowBackend backend;
    Engine engine(backend, after_detector({0, 1, 2, 3, 4, 5}, "track=gap=1:confirm=2:smooth=0,count"));
    push_frames(engine, backend, 0, 6);
    EXPECT_FALSE(engine.pop(Wait::no));
    backend.catch_up();
    for (int i = 0; i < 4; ++i) EXPECT_EQ(engine.pop(Wait::no).value().detections.at(0).track, 1);
    EXPECT_EQ(backend.waits(), 0);
}

TEST(Scheduling, ReportsAndTimesComeInTheChainsOrder) {
    SlowBackend backend;
    Chain chain = after_detector({0}, "stats,track,scenecut");
    chain.insert(chain.begin() + 2,
                 scripted_stage("eager", {}, [](Step& step) { step.report("one", true); }));
    const Frame frame = run_frames(backend, chain, {scene({64, 48})}).at(0);
    EXPECT_THAT(frame.reports, testing::SizeIs(4));
    std::string ids;
    for (const Report& report : frame.reports) ids += report.stage_id + " ";
    for (const StageTime& time : frame.times) ids += time.stage_id + " ";
    EXPECT_EQ(ids, "stats eager track scenecut detector stats eager track scenecut ");
}

TEST_P(Running, EveryStageThatMeasuresGetsThatPhase) {
    struct Measuring : Stage {
        bool measures() const override { return true; }
        void measure(MeasureStep& step) override {
            step.then([](HostStep& done) { done.add({}); });
        }
        void run(Step& /*step*/) override {}
    };
    const StageType type{{.name = "measuring"}, {}, [](std::span<const Value> /*values*/) {
                             return std::make_unique<Measuring>();
                         }};
    Chain chain{StageSettings(type), StageSettings(type)};
    assign_ids(chain);
    EXPECT_EQ(run_frames(backend(), chain, {scene({8, 8})}).at(0).detections.size(), 2);
}

TEST_P(Running, AStagesKeptOutputHasWhatItFoundOnTheHostAndNothingLater) {
    Chain chain = after_detector({0}, "gaussian");
    chain.push_back(
        scripted_stage("late", {.results = true}, [](Step& step) { step.annotations().detections.clear(); }));
    Engine engine(backend(), chain, Details::keep);
    push_frames(engine, backend(), 0, 1);
    const Frame frame = engine.pop(Wait::to_the_end).value();
    std::vector<size_t> counts;
    std::ranges::transform(frame.stage_outputs, std::back_inserter(counts),
                           [](const StageOutput& output) { return output.annotations.detections.size(); });
    EXPECT_THAT(counts, ElementsAre(1, 1, 0));
}

TEST_P(Running, AStagesUsageErrorStaysOne) {
    const Chain chain{scripted_stage("s", {}, [](Step& /*step*/) { throw UsageError("no such colour"); })};
    EXPECT_THROW(run_frames(backend(), chain, {scene({8, 8})}), UsageError);
}

TEST_P(Running, ResetDropsFramesAndMemory) {
    const auto moving_after = [&](bool resets) {
        Engine engine(backend(), parse_chain("motion,redact=hold=1"));
        push_frames(engine, backend(), 0, 2);
        EXPECT_EQ(engine.pop(Wait::for_device).value().source().index, 0);
        EXPECT_FALSE(engine.pop(Wait::for_device));
        if (resets) engine.reset();
        EXPECT_EQ(engine.is_empty(), resets);
        push_frames(engine, backend(), 2, 1);
        std::optional<Frame> last;
        while (auto frame = engine.pop(Wait::to_the_end)) last = std::move(frame);
        return field<double>(last.value(), "motion", "fraction");
    };
    EXPECT_GT(moving_after(false), 0);
    EXPECT_EQ(moving_after(true), 0);
}

TEST_P(Running, OnlyStagesThatTakeFramesInAnyOrderArePrecomputed) {
    const auto precomputed = [&](const Chain& chain) {
        SourceFrame source = *make_source(backend(), scene({64, 48}));
        const auto precomputer =
            precomputation_for(Engine(backend(), chain), Wanted::results).make(backend());
        precomputer->start(source);
        EXPECT_TRUE(precomputer->finish_oldest(true));
        return source;
    };
    const auto nothing = [](Step& /*step*/) {};
    for (const Needs& needs : {Needs{.order = true}, Needs{.results = true}, Needs{.frames_ahead = 1}}) {
        Chain chain = parse_chain("gray,stats");
        chain.insert(chain.begin() + 1, scripted_stage("s", needs, nothing));
        EXPECT_EQ(precomputed(chain).precomputed->stages, 1);
    }
    for (const char* needs_none_in_order : {"gray,track,count", "gray,track,redact"})
        EXPECT_FALSE(precomputed(parse_chain(needs_none_in_order)).precomputed->last.picture)
            << needs_none_in_order;
    for (const char* reads_pixels_in_order :
         {"gray,track,redact,stats", "gray,redact=motion=true", "gray,zone,track", "gray,stabilize"})
        EXPECT_TRUE(precomputed(parse_chain(reads_pixels_in_order)).precomputed->last.picture)
            << reads_pixels_in_order;

    const Chain chain = parse_chain("gaussian,stats,zone");
    const auto source = std::make_shared<SourceFrame>(precomputed(chain));
    EXPECT_FALSE(source->precomputed->last.picture);
    Engine engine(backend(), chain);
    engine.push(source);
    EXPECT_TRUE(engine.pop(Wait::to_the_end).value().reports ==
                run_frames(backend(), chain, {scene({64, 48})}).at(0).reports);
}

TEST_P(Running, AWarmChainOfEveryStageAllocatesNothing) {
    Chain chain = after_detector({0, 9, 19, 29, 39, 49, 59, 69},
                                 "threshold=mode=otsu,source,box@wide=radius=9,gaussian@long=sigma=4,"
                                 "integral@spread=show=deviation,source");
    for (const StageType* type : stage_types())
        if (type->name != "import" && type->name != "lut" && !type->runs_network) chain.emplace_back(*type);
    assign_ids(chain);
    Engine engine(backend(), chain);
    const SourceFrame first = *make_source(backend(), scene({640, 480}, 4));
    const auto allocations = [&] {
        return backend().pool(Memory::device).allocations() + backend().pool(Memory::host).allocations();
    };
    int64_t when_warm = 0;
    for (int i = 0; i < 70; ++i) {
        if (i == 50) when_warm = allocations();
        auto source = std::make_shared<SourceFrame>(first);
        source->index = i;
        engine.push(source);
        while (engine.pop(Wait::for_device)) {
        }
    }
    EXPECT_GT(when_warm, 0);
    EXPECT_EQ(allocations(), when_warm);
}

}  // namespace
}  // namespace framelane::test
