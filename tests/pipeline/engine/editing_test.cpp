// Changing the chain of a running engine, and what a failure leaves behind.
#include <gmock/gmock.h>

#include "kernels/error.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/slow_backend.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Retuning);

using testing::ElementsAre;
using testing::StartsWith;

/// Reports how many frames it has met, this one included.
StageSettings frame_counter(const std::string& id = "counter") {
    return scripted_stage(id, {.order = true}, [](Step& step) {
        const int64_t count = (step.state<int64_t>() != nullptr ? *step.state<int64_t>() : 0) + 1;
        step.report("frames", count);
        step.set_state(count);
    });
}

StageSettings failing_on_host(int64_t from_frame = 0) {
    return scripted_stage("bad", {.order = true}, [=](Step& step) {
        step.then([=](HostStep& done) {
            done.report("half", true);
            if (done.source().index >= from_frame) throw Error("too many hits");
        });
    });
}

Chain joined(Chain first, const Chain& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Numbers the frames that it is given, and notes why edits were refused.
class Bench : public Engine {
public:
    Bench(Backend& backend, Chain chain, Details details)
        : Engine(backend, std::move(chain), details,
                 [this](const std::string& why) { refusals.push_back(why); }),
          device_(backend) {}

    void feed(int count) {
        for (int i = 0; i < count; ++i) push(make_source(device_, scene({64, 48}), next_index_++));
    }
    Frame next() { return pop(Wait::to_the_end).value(); }
    int64_t next_count() { return field<int64_t>(next(), "counter", "frames"); }

    std::vector<std::string> refusals;

private:
    Backend& device_;
    int64_t next_index_ = 0;
};

std::vector<HostImage> moving_scenes(int count) {
    std::vector<HostImage> images;
    images.reserve(count);
    for (int i = 0; i < count; ++i) images.push_back(scene({64, 48}, 1, i));
    return images;
}

TEST_P(Retuning, RetuningAFrameChangesNothingForLaterOnes) {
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
            ASSERT_TRUE(engine.reconfigure(tuned, again));
            frame = engine.pop(Wait::to_the_end).value();
        }
        EXPECT_EQ(frame.source().index, wanted.source().index);
        EXPECT_TRUE(frame.reports == wanted.reports) << "frame " << wanted.source().index;
    }
    EXPECT_TRUE(engine.is_empty());
}

TEST_P(Retuning, ARefusedEditChangesNothing) {
    const Chain good = joined({frame_counter()}, parse_chain("stats"));
    const std::vector<std::pair<Chain, std::string>> edits{
        {parse_chain("hog=model=missing.json"), "hog: "},
        {parse_chain("gray,crop=x=500"), "crop: "},
        {joined(good, parse_chain("crop=x=500")), "crop: "},
        {{failing_on_host(), good[0]}, "bad: too many hits"}};
    for (const Details details : {Details::drop, Details::keep})
        for (const auto& [chain, reason] : edits) {
            SCOPED_TRACE(chain_text(chain));
            Bench engine(backend(), good, details);
            engine.feed(4);
            EXPECT_EQ(engine.next_count(), 1);
            EXPECT_EQ(engine.reconfigure(chain), reason != "hog: ");
            EXPECT_TRUE(engine.chain() == good);
            engine.feed(1);
            for (int64_t index = 1; index < 5; ++index) {
                const Frame frame = engine.next();
                EXPECT_EQ(frame.source().index, index);
                EXPECT_EQ(field<int64_t>(frame, "counter", "frames"), index + 1);
                EXPECT_EQ(frame.reports.size(), 2);
            }
            EXPECT_THAT(engine.refusals, ElementsAre(StartsWith(reason)));
            EXPECT_TRUE(engine.chain() == good);
        }
}

TEST_P(Retuning, OnlyAnEditThatAFrameHasPassedMakesAStageForget) {
    const Chain good{frame_counter()};
    Bench engine(backend(), good, Details::drop);
    engine.feed(1);
    EXPECT_EQ(engine.next_count(), 1);
    engine.reconfigure(parse_chain("gray"));
    engine.reconfigure(good);
    engine.feed(2);
    EXPECT_EQ(engine.next_count(), 2);

    engine.reconfigure(parse_chain("gray"));
    engine.next();
    EXPECT_EQ(chain_text(engine.chain()), "gray");
    engine.reconfigure(good);
    engine.feed(1);
    EXPECT_EQ(engine.next_count(), 1);
}

TEST_P(Retuning, AStageThatNeedsNoOrderForAWhileForgets) {
    const StageSettings stateless = scripted_stage("counter", {}, [](Step& /*step*/) {});
    Bench engine(backend(), {frame_counter()}, Details::drop);
    for (const StageSettings& stage : {frame_counter(), stateless}) {
        engine.reconfigure({stage});
        engine.feed(1);
        engine.next();
    }
    engine.reconfigure({frame_counter()});
    engine.feed(1);
    EXPECT_EQ(engine.next_count(), 1);
}

TEST_P(Retuning, ASeekDuringATrialClearsTheFormerChainsMemoryToo) {
    Bench engine(backend(), {frame_counter()}, Details::keep);
    engine.feed(2);
    EXPECT_EQ(engine.next_count(), 1);
    engine.reconfigure(parse_chain("crop=x=500"));
    engine.reset();
    engine.feed(1);
    EXPECT_EQ(engine.next_count(), 1);
}

TEST_P(Retuning, AfterAnErrorOnTheHostAnEditGetsTheFramesGoingAgain) {
    for (const Details details : {Details::drop, Details::keep}) {
        const Chain rest{frame_counter()};
        Bench engine(backend(), joined({failing_on_host(1)}, rest), details);
        engine.feed(1);
        EXPECT_EQ(engine.next_count(), 1);
        engine.feed(3);
        for (int attempt = 0; attempt < 2; ++attempt)
            EXPECT_EQ(error_of([&] { engine.next(); }), "bad: too many hits");
        ASSERT_TRUE(engine.reconfigure(rest));
        for (int64_t count = 2; count <= 4; ++count) EXPECT_EQ(engine.next_count(), count);
        EXPECT_THAT(engine.refusals, testing::IsEmpty());
    }
}

TEST_P(Retuning, AFrameThatFailedOnceIsTriedAgainFromACleanState) {
    int failures_left = 1;
    const StageSettings flaky = scripted_stage("flaky", {}, [&](Step& step) {
        step.then([&](HostStep& done) {
            done.add({});
            if (failures_left-- > 0) throw Error("not now");
        });
    });
    Bench engine(backend(), {flaky, frame_counter()}, Details::keep);
    engine.feed(2);
    EXPECT_EQ(error_of([&] { engine.next(); }), "flaky: not now");
    EXPECT_EQ(engine.next().detections.size(), 1);
    EXPECT_EQ(engine.next_count(), 2);
}

TEST_P(Retuning, WithDetailsOnlyTheStagesFromTheFirstChangeOnRunAgain) {
    int runs = 0;
    const Chain first{scripted_stage("first", {}, [&](Step& /*step*/) { ++runs; }), frame_counter()};
    Bench engine(backend(), joined(first, parse_chain("gray")), Details::keep);
    engine.feed(1);
    const Frame shown = engine.next();
    ASSERT_TRUE(engine.reconfigure(joined(first, parse_chain("stats")), std::array{&shown}));
    const Frame again = engine.next();
    EXPECT_EQ(runs, 1);
    EXPECT_EQ(again.reports.size(), 2);
    EXPECT_EQ(again.stage_outputs.at(2).stage_id, "stats");
    engine.feed(1);
    EXPECT_EQ(engine.next_count(), 2);
}

TEST_P(Retuning, SeveralFramesAreProcessedAgainInTheirOrder) {
    Bench engine(backend(), {frame_counter()}, Details::keep);
    engine.feed(3);
    const Frame first = engine.next();
    const Frame second = engine.next();
    ASSERT_TRUE(
        engine.reconfigure(joined(parse_chain("gray"), {frame_counter()}), std::array{&first, &second}));
    for (int64_t index = 0; index < 3; ++index) {
        const Frame frame = engine.next();
        EXPECT_EQ(frame.source().index, index);
        EXPECT_EQ(field<int64_t>(frame, "counter", "frames"), index + 1);
    }
}

TEST_P(Retuning, AStageThatIsUnchangedOrSwitchedOffIsNotSetUp) {
    const StageSettings counter = frame_counter();
    int set_ups = 0;
    StageType type = *counter.type;
    type.make = [&](std::span<const Value> values) {
        ++set_ups;
        return counter.type->make(values);
    };
    Chain chain{StageSettings(type), StageSettings(type)};
    chain[0].id = "counter";
    chain[1].enabled = false;
    Bench engine(backend(), chain, Details::drop);
    ASSERT_TRUE(engine.reconfigure(joined(parse_chain("gray"), chain)));
    engine.feed(1);
    EXPECT_EQ(engine.next().reports.size(), 1);
    EXPECT_EQ(set_ups, 1);
}

TEST(Trial, LastsWhileItsFirstFrameIsOnTheDevice) {
    SlowBackend backend;
    Bench engine(backend, {frame_counter()}, Details::drop);
    engine.feed(1);
    engine.reconfigure(joined(parse_chain("gaussian"), {failing_on_host()}));
    EXPECT_FALSE(engine.pop(Wait::no));
    EXPECT_EQ(engine.next_count(), 1);
    EXPECT_THAT(engine.refusals, ElementsAre("bad: too many hits"));
}

TEST(Trial, DroppedWorkKeepsItsMemoryUntilTheDeviceIsDone) {
    for (const bool seeks : {false, true}) {
        SlowBackend backend;
        std::optional<bool> was_done;
        const auto hold_memory = [&](Step& step) {
            const auto release = [&, done = step.backend().mark()](void*) { was_done = done->reached(); };
            step.then([held = std::shared_ptr<void>(nullptr, release)](HostStep& /*done*/) {});
        };
        Bench engine(backend, {scripted_stage("s", {}, hold_memory)}, Details::drop);
        engine.feed(1);
        EXPECT_FALSE(engine.pop(Wait::no));
        if (seeks)
            engine.reset();
        else
            engine.reconfigure({});
        EXPECT_EQ(was_done, true);
    }
}

}  // namespace
}  // namespace framelane::test
