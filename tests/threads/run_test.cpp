// Runs that are driven from other threads. CI also runs these under ThreadSanitizer.
#include <gmock/gmock.h>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/run/headless/supervisor.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using namespace std::chrono_literals;
using State = RunStatus::State;
using testing::HasSubstr;

RunSettings endless(const std::string& chain, const std::filesystem::path& results) {
    return {{.name = "testsrc2=size=64x48:rate=200", .format = "lavfi", .live = Live::on},
            parse_chain(chain),
            {.sinks = {{results, Content::results}}, .overwrite = true}};
}

/// Returns the first frame to come that is so wide.
Frame frame_of_width(Subscription& frames, int width) {
    std::optional<Frame> frame;
    EXPECT_TRUE(eventually([&] { return (frame = frames.pop(100ms)) && frame->size().width == width; }));
    return frame.value();
}

class Runs : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        // With one thread, the backend does without oneTBB, whose own locks ThreadSanitizer does not see.
        if (GetParam() == "cpu") return void(devices.push_back(open_cpu_backend(1)));
        try {
            devices.push_back(open_cuda_backend());
        } catch (const Error& error) {
            ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_GPU"), nullptr) << error.what();
            GTEST_SKIP() << error.what();
        }
    }

    const Backend& backend() const { return *devices.front(); }

    Scratch folder;
    std::vector<std::unique_ptr<Backend>> devices;
};

INSTANTIATE_TEST_SUITE_P(, Runs, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

TEST_P(Runs, AreAskedRetunedWatchedAndStoppedFromManyThreadsAtOnce) {
    framelane::Run run(endless("resize=width=10,stats", folder / "r.jsonl"), backend(),
                       {.is_reconfigurable = true});
    const std::shared_ptr<Subscription> never_read = run.subscribe();
    std::atomic<int> slowly_read = 0;
    const auto is_going = [&] { return run.status().state != State::ended; };
    {
        const std::jthread asker([&] {
            for (int64_t last = 0; is_going(); std::this_thread::sleep_for(1ms)) {
                const int64_t frames = run.status().frames;
                EXPECT_GE(frames, std::exchange(last, frames));
            }
        });
        const std::jthread slow_reader([&, frames = run.subscribe()] {
            for (int64_t last = -1; !frames->exhausted(); std::this_thread::sleep_for(50ms))
                if (const std::optional<Frame> frame = frames->pop(100ms)) {
                    EXPECT_GT(frame->source().index, std::exchange(last, frame->source().index));
                    ++slowly_read;
                }
        });
        const std::jthread fickle_reader([&] {
            while (is_going()) run.subscribe()->pop(2ms);
        });
        const auto retune = [&](int first_width) {
            for (int width = first_width; width < first_width + 20; ++width) {
                run.reconfigure(parse_chain("resize=width=" + std::to_string(width) + ",stats"));
                std::this_thread::sleep_for(5ms);
            }
        };
        {
            const std::jthread one(retune, 11), other(retune, 31);
        }
        run.reconfigure(parse_chain("resize=width=60,stats"));
        frame_of_width(*run.subscribe(), 60);
        EXPECT_TRUE(eventually([&] { return slowly_read >= 3 && run.status().frames > 2 * slowly_read; }));
        const std::jthread stopper([&] { run.stop(); });
    }
    const results::Summary summary = run.wait();
    EXPECT_TRUE(summary.complete);
    EXPECT_EQ(chain_text(summary.chain), "resize=width=60,stats");
    EXPECT_EQ(std::ssize(lines_of(folder.read("r.jsonl"))), summary.frames);
    EXPECT_EQ(never_read->pop(0ms).value().size().width, 60);
    EXPECT_TRUE(never_read->exhausted());
    EXPECT_TRUE(run.subscribe()->exhausted());
}

TEST_P(Runs, GoOnWhileANewChainIsBeingSetUp) {
    framelane::Run run(endless("resize=width=10", folder / "r.jsonl"), backend(),
                       {.is_reconfigurable = true});
    const std::shared_ptr<Subscription> frames = run.subscribe();
    Chain next = parse_chain("resize=width=20");
    StageType slow = *next.front().type;
    int set_ups = 0;
    slow.make = [&, make = slow.make](std::span<const Value> values) {
        ++set_ups;
        for (int i = 0; i < 5; ++i) frame_of_width(*frames, 10);
        return make(values);
    };
    next.front().type = &slow;
    run.reconfigure(next);
    frame_of_width(*frames, 20);
    run.stop();
    run.wait();
    EXPECT_EQ(set_ups, 1);
}

TEST_P(Runs, KeepTheirChainIfANewOneIsRefusedOrFails) {
    framelane::Run run(endless("resize=width=10", folder / "r.jsonl"), backend(),
                       {.is_reconfigurable = true});
    EXPECT_THAT(error_of([&] { run.reconfigure(parse_chain("redact")); }), HasSubstr("cannot hide anything"));
    std::atomic<bool> was_tried = false;
    run.reconfigure({scripted_stage("bad", {}, [&](Step& /*step*/) {
        was_tried = true;
        throw Error("no good");
    })});
    ASSERT_TRUE(eventually([&] { return was_tried.load(); }));
    frame_of_width(*run.subscribe(), 10);
    run.stop();
    EXPECT_THAT(run.wait().warnings, testing::Contains("keeping the last good chain: bad: no good"));

    framelane::Run fixed(endless("gray", folder / "fixed.jsonl"), backend());
    EXPECT_THAT(error_of([&] { fixed.reconfigure(parse_chain("stats")); }), HasSubstr("started anew"));
}

TEST_P(Runs, GiveNoSubscriberTheSourceOfARedactedFrame) {
    framelane::Run run(endless("threshold,blobs,redact", folder / "r.jsonl"), backend(),
                       {.is_reconfigurable = true});
    EXPECT_FALSE(frame_of_width(*run.subscribe(), 64).source().has_pixels());
}

TEST_P(Runs, TellOfTheirFailure) {
    const framelane::Run run({{.name = folder / "none.mp4"}}, backend());
    EXPECT_THAT(error_of([&] { run.wait(); }), HasSubstr("No such file"));
    EXPECT_EQ(run.status().state, State::ended);
    EXPECT_TRUE(run.status().failure);
}

TEST_P(Runs, ASupervisorTouchesOnlyThoseThatHaveChanged) {
    std::vector<std::string> warnings;
    Supervisor supervisor(devices, [&](const std::string& name) {
        return RunContext{
            .log = {.warn = [&, name](const std::string& line) { warnings.push_back(name + ": " + line); }},
            .is_reconfigurable = true};
    });
    std::map<std::string, RunSettings> wanted;
    for (const std::string name : {"same", "retuned", "refused", "restarted", "gone"})
        wanted[name] = endless("resize=width=10", folder / (name + ".jsonl"));
    supervisor.apply(wanted);
    const Supervisor::Runs before = supervisor.runs();
    for (const auto& [name, run] : before) frame_of_width(*run->subscribe(), 10);

    wanted["retuned"].chain = parse_chain("resize=width=20");
    wanted["refused"].chain = parse_chain("redact");
    wanted["restarted"].input.name = "testsrc2=size=32x32";
    wanted["new"] = endless("gray", folder / "new.jsonl");
    wanted.erase("gone");
    const std::jthread onlooker([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms))
            for (const auto& [name, run] : supervisor.runs()) EXPECT_FALSE(run->status().failure) << name;
    });
    supervisor.apply(wanted);

    const Supervisor::Runs after = supervisor.runs();
    for (const char* name : {"same", "retuned", "refused"})
        EXPECT_EQ(after.at(name), before.at(name)) << name;
    for (const char* name : {"restarted", "gone"}) EXPECT_TRUE(before.at(name)->wait().complete) << name;
    EXPECT_FALSE(after.contains("gone"));
    frame_of_width(*after.at("retuned")->subscribe(), 20);
    frame_of_width(*after.at("refused")->subscribe(), 10);
    frame_of_width(*after.at("new")->subscribe(), 64);
    EXPECT_EQ(frame_of_width(*after.at("restarted")->subscribe(), 10).source().size.width, 32);
    EXPECT_THAT(warnings, testing::ElementsAre(testing::StartsWith("refused: keeping the last good chain")));
}

}  // namespace
}  // namespace framelane::test
