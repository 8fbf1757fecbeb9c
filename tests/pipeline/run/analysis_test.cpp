#include <random>

#include "pipeline/base/assets.hpp"
#include "pipeline/run/playback/player.hpp"
#include "pipeline/run/review/analysis_task.hpp"
#include "pipeline/run/review/follow.hpp"
#include "tests/pipeline/review/scenes.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(Analysing);

InputSettings the_sample() {
    return {.name = assets_folder() / "sample.mp4"};
}

std::shared_ptr<const ShownFrame> replayed_frame(const Player& player) {
    const auto has_come = [&] {
        const Player::Status status = player.status();
        return !status.busy && status.is_replayed;
    };
    if (!eventually(has_come)) throw std::runtime_error("no frame is replayed: " + player.status().problem);
    return player.status().shown;
}

TEST_P(Analysing, AnyWayToAFrameShowsWhatAPlainRunGivesThere) {
    const Scratch folder;
    const CacheIn cache(folder);
    Chain chain = parse_chain(
        "resize=width=512,hog=threshold=0.3:scale=1.15,zone@early=keep=all,track=start_score=0.8,"
        "zone=keep=inside:polygon='0 0 700 0 700 576 0 576',count,redact=hold=4");
    const auto sources = sample_frames(backend(), 80);
    std::vector<Frame> plain = run_sources(backend(), chain, sources);

    // The player starts while the analysis grows, and far ahead of it.
    const review::AnalysisTask task(the_sample(), chain, backend(), {});
    Player player(the_sample(), {chain, std::make_shared<review::Review>(review::Edits{}, task.analysis())},
                  {.paused = true}, backend(), {}, [] {});
    std::mt19937 random(1);
    int64_t at = 70;
    player.seek({.index = at});
    for (int move = 0; move < 30; ++move) {
        const auto shown = replayed_frame(player);
        ASSERT_EQ(shown->frame.source().index, at);
        EXPECT_EQ(shown->frame.detections, plain[at].detections) << at;
        EXPECT_EQ(shown->frame.reports, plain[at].reports) << at;
        EXPECT_TRUE(
            images_near(download(backend(), shown->rgba), download(backend(), plain[at].picture(backend()))))
            << at;

        if (move == 15) {
            for (const auto& [name, value] : {std::pair{"x1", 500.0}, {"x2", 500.0}, {"y2", 576.0}})
                chain[5].set(name, value);
            plain = run_sources(backend(), chain, sources);
            ASSERT_TRUE(task.has_ended(std::chrono::minutes(2)));
            player.set_chain({chain, std::make_shared<review::Review>(review::Edits{}, task.analysis())});
        } else if (const int steps = std::uniform_int_distribution(-2, 2)(random);
                   steps != 0 && at > 1 && at < 78) {
            player.step(steps);
            at += steps;
        } else {
            at = std::uniform_int_distribution(0, 79)(random);
            player.seek({.index = at});
        }
    }
    ASSERT_TRUE(eventually([&] { return player.status().totals.has_value(); }));
    EXPECT_EQ(player.status().totals->at(0), plain.back().reports.back());
    EXPECT_GT(
        field<int64_t>(plain.back(), "count", "forward") + field<int64_t>(plain.back(), "count", "backward"),
        0);
}

TEST_P(Analysing, TheCacheServesOnlyTheSameInputStagesAndFiles) {
    const Scratch folder;
    const CacheIn cache(folder);
    shell(folder, "cp $SAMPLE a.mp4");
    const InputSettings input{.name = folder / "a.mp4", .frames = 10};
    const std::string import =
        "import=file=" + folder.write("boxes.txt", detections_text(walkers({768, 576}, 10, 2, 50))).string();
    const auto is_cached = [&](const std::string& rest) {
        review::Analysis analysis;
        int frames_run = 0;
        review::analyse(input, parse_chain(import + rest), review::Purpose::viewer, analysis, backend(), {},
                        {}, [&](const auto& /*frame*/, auto /*length*/) { return ++frames_run > 0; });
        EXPECT_EQ(analysis.frames(), (review::Span{0, 9}));
        EXPECT_FALSE(analysis.portraits(1).empty());
        return frames_run == 0;
    };
    EXPECT_FALSE(is_cached(",track"));
    EXPECT_TRUE(is_cached(",track,count,redact"));
    shell(folder, "truncate -s -100 cache/framelane/analyses/*");
    EXPECT_FALSE(is_cached(",track"));
    EXPECT_FALSE(is_cached(",track=gap=3"));
    shell(folder, "sed -i '$d' boxes.txt");
    EXPECT_FALSE(is_cached(",track"));
    shell(folder, "touch -d yesterday a.mp4");
    EXPECT_FALSE(is_cached(",track"));
}

TEST_P(Analysing, AnUnfinishedAnalysisGoesOnToWhatAnUnbrokenOneGives) {
    // The detector is spared in the first chain. The zone in the second has a memory, so all runs again.
    for (const char* text : {"resize=width=384,hog=threshold=0.2:scale=1.2,track=start_score=0.6",
                             "resize=width=384,hog=threshold=0.2:scale=1.2,zone,track=start_score=0.6"}) {
        const Scratch folder;
        const CacheIn cache(folder);
        const auto analysed_up_to = [&](int64_t first, int64_t last) {
            review::Analysis analysis;
            review::analyse(the_sample(), parse_chain(text), review::Purpose::viewer, analysis, backend(), {},
                            {}, [&](const review::FrameFacts& frame, auto /*length*/) {
                                EXPECT_EQ(frame.index, first++);
                                return frame.index < last;
                            });
            std::string bytes;
            analysis.write([&](std::string_view more) { bytes += more; });
            return bytes;
        };
        const std::string unbroken = analysed_up_to(0, INT64_MAX);
        shell(folder, "rm -r cache");
        analysed_up_to(0, 20);
        analysed_up_to(21, 45);
        EXPECT_TRUE(analysed_up_to(46, INT64_MAX) == unbroken) << text;
        EXPECT_THAT(lines_of(shell(folder, "ls cache/framelane/analyses").out),
                    testing::ElementsAre(testing::EndsWith("-portraits")));
    }
}

TEST_P(Analysing, ATrackHasPortraitsFromAllOverItsTime) {
    const Scratch folder;
    const CacheIn cache(folder);
    const auto boxes = folder.write("boxes.txt", detections_text(walkers({768, 576}, 80, 1, 400)));
    const review::Portraits portraits =
        analysis_of(backend(), the_sample(), parse_chain("import=file=" + boxes.string() + ",track"))
            ->portraits(1);
    ASSERT_THAT(portraits.size(), testing::AllOf(testing::Ge(3U), testing::Le(6U)));
    EXPECT_LT(portraits.front()->frame, 20);
    EXPECT_GE(portraits.back()->frame, 60);
}

TEST(AnalysisCache, DropsWhatWasUsedLongestAgoToStayWithinItsSize) {
    const Scratch folder;
    const auto scene = scene_of({{1, {0, 99}, Box{1, 2, 3, 4}}});
    review::AnalysisCache(folder.path()).store("a", *scene);
    const review::AnalysisCache cache(folder.path(), 2 * file_size(folder / "a"));
    cache.store("b", *scene);
    shell(folder, "touch -d '2 days ago' a; touch -d yesterday b");
    review::Analysis loaded;
    ASSERT_TRUE(cache.load("a", loaded));
    EXPECT_EQ(loaded.frame(7).tentative, scene->frame(7).tentative);
    cache.store("c", *scene);
    EXPECT_THAT(folder.listing(), testing::ElementsAre("a", "c"));
}

TEST(AnalysisCache, IsPrivateAndExpires) {
    const Scratch folder;
    shell(folder, "mkdir -m 777 analyses");
    const review::AnalysisCache cache(folder / "analyses");
    for (const char* key : {"old", "new"}) cache.store(key, *scene_of({{1, {0, 99}, Box{1, 2, 3, 4}}}));
    EXPECT_EQ(shell(folder, "stat -c %a analyses analyses/new").out, "700\n600\n");
    shell(folder,
          "mkdir framelane; mv analyses framelane; touch -d '8 days ago' framelane/analyses/old; "
          "XDG_CACHE_HOME=$PWD framelane process $SAMPLE --frames 1 -p gray");
    EXPECT_EQ(shell(folder, "ls framelane/analyses").out, "new\n");
}

TEST_P(Analysing, ADrawnBoxFollowsItsContentBothWaysUntilThatIsGone) {
    const Scratch folder;
    FFMPEG(folder,
           "-i $SAMPLE -f lavfi -i testsrc2=48x48:10 -filter_complex "
           "\"[0][1]overlay=x=40+60*t:y=380+40*sin(t):enable='lt(t,5)':shortest=1\" -g 12 -preset ultrafast "
           "a.mp4");
    const auto true_box = [](int64_t frame) {
        const double time = static_cast<double>(frame) / 10;
        return Box{40 + 60 * time, 380 + 40 * std::sin(time), 48, 48};
    };
    for (const int direction : {-1, 1}) {
        int64_t frame = 30;
        review::follow({.name = folder / "a.mp4"}, {frame, true_box(frame).grown(0.1)}, direction, backend(),
                       {}, [&](const Box& box) {
                           frame += direction;
                           if (frame >= 50) return;
                           EXPECT_GT(review::share_within(true_box(frame), box), 0.9) << frame;
                       });
        EXPECT_TRUE((direction < 0 ? review::Span{0, 0} : review::Span{49, 60}).contains(frame)) << frame;
    }
}

}  // namespace
}  // namespace framelane::test
