#include "pipeline/run/playback/player.hpp"

#include <atomic>
#include <random>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/run/headless/run.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Playing);

class PausedPlayer : public Player {
public:
    PausedPlayer(const Backend& backend, std::string_view chain,
                 const InputSettings& input = {.name = assets_folder() / "sample.mp4"})
        : Player(input, {parse_chain(chain)}, {.paused = true}, backend, {}, [] {}) {
        settled();
    }

    std::shared_ptr<const ShownFrame> settled() const {
        if (!eventually([&] { return !status().busy; }) || !status().shown)
            throw std::runtime_error("no frame is shown");
        return status().shown;
    }
    int64_t index() const { return settled()->frame.source().index; }
};

TEST_P(Playing, SeekingAndSteppingLandOnTheFramesOfAPlainRead) {
    const Scratch folder;
    const std::string open_gop = "-c:v libx264 -bf 3 -x264-params keyint=12:open-gop=1:scenecut=0 ";
    for (const std::string& making :
         {open_gop + "a.mp4", open_gop + "a.ts",
          "-vf \"setpts=(N+N*N/50)/25/TB\" -fps_mode vfr " + open_gop + "a.mkv", open_gop + "a.h264",
          std::string("-c:v mpeg4 -g 10 a.avi"), std::string("-c:v mpeg4 -bf 2 -g 10 b.avi")}) {
        SCOPED_TRACE(making);
        FFMPEG(folder, "-stream_loop 1 -i $SAMPLE -s 160x128 " + making);
        const InputSettings input{.name = folder / making.substr(making.rfind(' ') + 1)};
        const std::vector<Decoded> plain = read_clip(backend(), input).frames;
        PausedPlayer player(backend(), "source", input);
        std::mt19937 random(1);
        int64_t expected = 0;
        for (int round = 0; round < 30; ++round) {
            const int64_t last = std::ssize(plain) - 1;
            if (round == 20) {
                player.seek({.time = 1e6});
                expected = last;
            } else if (round % 3 == 0) {
                expected = static_cast<int64_t>(random() % plain.size());
                player.seek({.time = plain[expected].time + 0.001});
            } else {
                const int steps = std::array{-1, 1, -1, -30, 3}[random() % 5];
                player.step(steps);
                expected = std::clamp<int64_t>(expected + steps, 0, last);
            }
            const auto shown = player.settled();
            ASSERT_EQ(shown->frame.source().index, expected) << "round " << round;
            EXPECT_EQ(shown->frame.source().time, plain[expected].time);
            ASSERT_TRUE(images_near(download(backend(), shown->rgba), plain[expected].picture));
        }
    }
}

TEST_P(Playing, APausedFrameLooksAsItWillInTheOutput) {
    const Scratch folder;
    FFMPEG(folder, "-i $SAMPLE -frames:v 50 -vf 'crop=256:192:300+6*sin(n*n):150' -c:v mpeg4 -g 10 a.avi");
    const InputSettings input{.name = folder / "a.avi"};
    const std::vector<SourcePointer> decoded = read_sources(backend(), input);
    const auto expect_as_in_output = [&](const PausedPlayer& player, const std::string& chain, size_t index) {
        const auto shown = player.settled();
        ASSERT_EQ(shown->frame.source().index, index);
        Frame whole = run_sources(backend(), parse_chain(chain), decoded).at(index);
        EXPECT_TRUE(
            images_near(download(backend(), shown->rgba), download(backend(), whole.picture(backend()))))
            << chain;
    };
    const std::string chain = "denoise=strength=8,stabilize=smooth=6";
    PausedPlayer player(backend(), chain, input);
    player.seek({.time = 3.001});
    expect_as_in_output(player, chain, 30);
    player.step(-1);
    expect_as_in_output(player, chain, 29);
    for (const std::string& edited : {"levels=gamma=2," + chain, std::string("flip,stabilize=smooth=12")}) {
        player.set_chain({parse_chain(edited)});
        expect_as_in_output(player, edited, 29);
    }
    player.seek({.index = 2});
    expect_as_in_output(player, "flip,stabilize=smooth=12", 2);
}

TEST_P(Playing, StaysWithinTheStartAndTheEnd) {
    for (const auto& input : {InputSettings{.name = assets_folder() / "sample.mp4", .start = 2, .end = 3},
                              {.name = assets_folder() / "sample.mp4", .start = 2, .frames = 10}}) {
        PausedPlayer player(backend(), "source", input);
        player.step(-1);
        EXPECT_EQ(player.index(), 20);
        player.seek({.time = 7});
        EXPECT_EQ(player.index(), 29);
        player.step(1);
        EXPECT_EQ(player.index(), 29);
        player.seek({.time = 0});
        EXPECT_EQ(player.index(), 20);
    }
}

TEST_P(Playing, RetuningAPausedFrameAdvancesNoMemoryAndASeekClearsIt) {
    const std::string chain = "gaussian,motion,scenecut,redact";
    PausedPlayer undisturbed(backend(), chain), retuned(backend(), chain);
    undisturbed.step(6);
    retuned.step(3);
    retuned.settled();
    for (const char* edited : {"gaussian=sigma=5,motion,scenecut,redact", "gaussian,motion=rate=1,scenecut",
                               chain.c_str(), "gaussian,motion,scenecut,gray", chain.c_str()}) {
        retuned.set_chain({parse_chain(edited)});
        EXPECT_EQ(retuned.index(), 3);
    }
    retuned.step(3);
    EXPECT_EQ(retuned.settled()->frame.reports, undisturbed.settled()->frame.reports);
    EXPECT_GT(field<double>(retuned.settled()->frame, "motion", "fraction"), 0);
    retuned.seek({.time = 5});
    EXPECT_EQ(field<double>(retuned.settled()->frame, "motion", "fraction"), 0);
}

TEST_P(Playing, ARefusedChainLeavesTheLastGoodOneLooping) {
    PausedPlayer player(backend(), "resize=width=100", {.name = assets_folder() / "sample.mp4", .end = 0.5});
    player.set_chain({parse_chain("crop=x=5000")});
    EXPECT_EQ(player.settled()->rgba.size.width, 100);
    EXPECT_TRUE(player.status().problem.starts_with("crop: "));
    player.set_controls({.speed = 4});
    EXPECT_TRUE(eventually([&] { return player.status().played > 12; }));
    player.set_controls({.loop = false});
    EXPECT_TRUE(eventually([&] { return player.status().at_end; }));
    EXPECT_EQ(player.index(), 4);
}

TEST_P(Playing, StaysBusyUntilAnEditIsShown) {
    // The player's own thread edits and looks, so that no change of its status goes unseen.
    std::atomic<Player*> watched = nullptr;
    std::atomic<int> width_at_rest = 0;
    bool has_edited = false;
    const auto watch = [&] {
        watched.wait(nullptr);
        const Player::Status status = watched.load()->status();
        if (status.busy || !status.shown || width_at_rest != 0) return;
        if (std::exchange(has_edited, true))
            width_at_rest = status.shown->rgba.size.width;
        else
            watched.load()->set_chain({parse_chain("resize=width=50")});
    };
    Player player({.name = assets_folder() / "sample.mp4"}, {parse_chain("resize=width=100")},
                  {.paused = true}, backend(), {}, watch);
    watched = &player;
    watched.notify_one();
    ASSERT_TRUE(eventually([&] { return width_at_rest != 0; }));
    EXPECT_EQ(width_at_rest, 50);
}

TEST_P(Playing, AnErrorOnTheHostEndsWithTheNextEdit) {
    PausedPlayer player(backend(), "source");
    player.set_chain({{scripted_stage("bad", {.order = true}, [](Step& step) {
        step.then([](HostStep& done) {
            if (done.source().index > 0) throw Error("too many hits");
        });
    })}});
    player.settled();
    player.step(1);
    EXPECT_EQ(player.index(), 0);
    EXPECT_EQ(player.status().problem, "bad: too many hits");
    player.set_chain({parse_chain("gray")});
    player.settled();
    player.step(2);
    EXPECT_EQ(player.index(), 2);
    EXPECT_EQ(player.status().problem, "");
}

TEST_P(Playing, ShowsAnyStagesOutputAndWhatHogSaw) {
    PausedPlayer player(backend(), "gray,hog=model=opencv:min_height=72,resize=width=100");
    player.set_controls(
        {.paused = true, .inspection = {.stage_id = "gray", .with_before = true, .with_histogram = true}});
    auto shown = player.settled();
    EXPECT_TRUE(images_near(download(backend(), to_gray(backend(), shown->rgba)), sample_luma(backend(), 0)));
    EXPECT_TRUE(shown->view.detections.empty());
    EXPECT_EQ(shown->before.value().rgba.size, shown->rgba.size);
    EXPECT_EQ(std::accumulate(shown->histograms.at(0).begin(), shown->histograms[0].end(), int64_t{0}),
              shown->rgba.size.area());

    player.set_controls({.paused = true, .inspection = {.hog = HogView::heat_map}});
    shown = player.settled();
    const HostImage heat = download(backend(), shown->hog.value().rgba);
    const auto red_at = [&](Point point) {
        const Point place = shown->hog->mapping.to_picture(point);
        return heat.at(static_cast<int>(place.x), static_cast<int>(place.y), 0);
    };
    EXPECT_GT(red_at(shown->view.detections.at(0).box.centre()), 190);
    EXPECT_LT(red_at({200, 450}), 100);
}

TEST_P(Playing, ARecordingRunsOnAcrossASeek) {
    const Scratch folder;
    PausedPlayer player(backend(), "resize=width=192");
    const RunSettings settings{.output = single_output(folder / "out.mkv", true)};
    player.seek({.time = 4});
    player.settled();
    player.record(settings.output, claim_outputs(settings, {}));
    player.settled();
    player.step(2);
    player.settled();
    player.set_chain({parse_chain("resize=width=192,gray")});
    player.settled();
    player.seek({.time = 1});
    player.settled();
    player.stop_recording();
    player.settled();
    const std::vector<Decoded> frames = read_clip(folder / "out.mkv").frames;
    ASSERT_EQ(frames.size(), 4U);
    EXPECT_NEAR(frames[3].time, 0.3, 0.002);
    EXPECT_THAT(folder.listing(), testing::ElementsAre("out.mkv"));
}

TEST_P(Playing, ASnapshotFromInsideARedactionIsRedacted) {
    const Scratch folder;
    PausedPlayer player(backend(), "gray,import=file=" + folder.write("b.txt", "1,1,0,0,99,99,1").string() +
                                       ",redact=mode=fill");
    player.set_controls({.paused = true, .inspection = {.stage_id = "gray"}});
    const OutputSettings output = single_output(folder / "a.png", false);
    player.snapshot(output, claim_outputs(output, InputFiles()));
    EXPECT_FALSE(player.settled()->view.is_redacted);
    EXPECT_EQ(read_clip(folder / "a.png").frames.at(0).picture.at(50, 50, 0), 0);
}

}  // namespace
}  // namespace framelane::test
