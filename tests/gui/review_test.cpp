// A review in the real window.
#include <csignal>

#include "gui/edits_store.hpp"
#include "tests/support/desktop.hpp"
#include "tests/support/redaction.hpp"

namespace framelane::test {
namespace {

class ViewerReview : public testing::Test {
protected:
    void SetUp() override { make_clip_of_three(folder); }

    void start() {
        viewer = desktop.start_viewer("three.mkv -p " + chain);
        ASSERT_TRUE(said("Analysed 50 frames"));
        desktop.keys("space Home");
        ASSERT_TRUE(desktop.title_comes_to_have("paused at frame 0)"));
    }

    testing::AssertionResult said(const std::string& part) const {
        if (eventually([&] { return viewer->err().find(part) != std::string::npos; }))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << viewer->err();
    }

    void step_to(int frame) {
        for (; at < frame; ++at) desktop.keys("Right");
        ASSERT_TRUE(desktop.title_comes_to_have(fmt::format("paused at frame {})", frame)));
    }

    review::EditsFile saved() const {
        return review::parse_edits(folder.read("three.mkv.edits.toml"), "edits");
    }

    Point on_screen(Point point) const { return desktop.on_picture(point, {640, 360}); }
    void click(Point point) const { desktop.click(on_screen(point)); }
    void drag_around(const Box& box) const {
        desktop.drag(on_screen({box.x, box.y}), on_screen({box.right(), box.bottom()}));
    }

    const std::string chain = "import=file=three.txt,track,redact=mode=fill";
    Scratch folder;
    CacheIn cache{folder};
    Desktop desktop{folder};
    std::unique_ptr<Process> viewer;
    int at = 0;
};

TEST_F(ViewerReview, KeepOneDrawOneMuteASecondAndExport) {
    ASSERT_NO_FATAL_FAILURE(start());
    ASSERT_NO_FATAL_FAILURE(step_to(10));
    click(figure_at(1, 10).centre());
    ASSERT_TRUE(eventually([&] { return saved().edits.keeps.size() == 1; }));
    desktop.keys("ctrl+z");
    ASSERT_TRUE(eventually([&] { return saved().edits.keeps.empty(); }));
    click(figure_at(0, 10).centre());
    ASSERT_TRUE(eventually([&] { return saved().edits.keeps.size() == 1; })) << viewer->err();
    drag_around(figure_at(2, 10).grown(0.2));
    ASSERT_TRUE(eventually([&] {
        const auto hides = saved().edits.hides;
        return hides.size() == 1 && hides[0].frames() == review::Span{0, 49};
    })) << folder.read("three.mkv.edits.toml");
    desktop.keys("m");
    ASSERT_NO_FATAL_FAILURE(step_to(20));
    desktop.keys("m");
    desktop.answer("ctrl+e", "out.mp4");
    ASSERT_TRUE(said("Exported 50 frames"));

    const std::string process = "framelane process three.mkv --edits three.mkv.edits.toml -p " + chain;
    EXPECT_THAT(shell(folder, process + " -o again.mp4").err, testing::Not(testing::HasSubstr("warning")));
    EXPECT_TRUE(folder.read("again.mp4") == folder.read("out.mp4"));
    EXPECT_THAT(folder.read("out.mp4.json"), testing::HasSubstr("\"input_sha256\""));
    EXPECT_GT(loudest(folder, "out.mp4", 0.8, 0.95), 1000);
    EXPECT_LT(loudest(folder, "out.mp4", 1.05, 1.95), 10);
    EXPECT_GT(loudest(folder, "out.mp4", 2.05, 2.2), 1000);

    // Only without loss can the kept figure be compared pixel for pixel.
    shell(folder, process +
                      " --quality lossless -o exact.mkv; framelane process three.mkv -p source --quality "
                      "lossless -o original.mkv");
    const Clip exported = read_clip(folder / "out.mp4");
    const Clip exact = read_clip(folder / "exact.mkv");
    const Clip original = read_clip(folder / "original.mkv");
    for (int frame = 0; frame < 50; ++frame) {
        const Rect kept = figure_at(0, frame).grown(0.1).enclosing();
        int altered = 0;
        for (int y = kept.y; y < kept.y + kept.height; ++y)
            for (int x = kept.x; x < kept.x + kept.width; ++x)
                altered += exact.frames.at(frame).picture.at(x, y, 1) !=
                                   original.frames.at(frame).picture.at(x, y, 1)
                               ? 1
                               : 0;
        EXPECT_EQ(altered, 0) << frame;
        for (const int lane : {0, 1, 2})
            EXPECT_EQ(black_share(exported.frames.at(frame).picture, figure_at(lane, frame)),
                      lane == 0 ? 0 : 1)
                << "frame " << frame << ", lane " << lane;
    }
}

TEST_F(ViewerReview, AKilledViewerHasLostNoEditAndNothingThatWasSeen) {
    shell(folder, "sed -i '41,$ {n;d}' three.txt");  // The second figure is missed from frame 20 on.
    ASSERT_NO_FATAL_FAILURE(start());
    desktop.keys("n");
    ASSERT_TRUE(desktop.title_comes_to_have("paused at frame 23)"));
    click(figure_at(0, 23).centre());
    ASSERT_TRUE(eventually([&] { return saved().edits.keeps.size() == 1; }));
    desktop.keys("x");
    drag_around({500, 40, 100, 50});
    ASSERT_TRUE(eventually([&] { return saved().edits.masks.size() == 1; }));
    viewer->signal(SIGKILL);
    viewer->wait();

    const review::EditsFile before = saved();
    EXPECT_THAT(before.seen, testing::ElementsAre(23));
    ASSERT_NO_FATAL_FAILURE(start());
    desktop.answer("ctrl+p", "shown.jsonl");
    ASSERT_TRUE(said("shown.jsonl"));
    EXPECT_THAT(folder.read("shown.jsonl"), testing::HasSubstr("\"kept\":true"));
    const Point inside = on_screen({550, 65});
    const auto is_masked = [&] { return black_share(desktop.screenshot(), {inside.x, inside.y, 4, 4}) == 1; };
    EXPECT_TRUE(eventually(is_masked));
    desktop.xdotool("keydown o");
    EXPECT_TRUE(eventually(std::not_fn(is_masked)));
    desktop.xdotool("keyup o");
    EXPECT_TRUE(eventually(is_masked));
    EXPECT_EQ(saved(), before);
}

TEST_F(ViewerReview, TheGalleryKeepsAndDismissesManyAndAClickDismissesAStray) {
    shell(folder, "echo 2,-1,500,20,40,40,1 >> three.txt");
    ASSERT_NO_FATAL_FAILURE(start());
    click({520, 40});  // Its cover is held from the next frame.
    ASSERT_TRUE(eventually([&] { return saved().edits.dismissals.size() == 1; })) << viewer->err();
    EXPECT_EQ(saved().edits.dismissals[0].frame, 1);

    desktop.keys("t");
    desktop.click("gallery/card/0");
    desktop.keys("Delete");
    ASSERT_TRUE(eventually([&] { return saved().edits.dismissals.size() == 2; }));
    desktop.keys("ctrl+a");
    desktop.click("gallery/keep");
    ASSERT_TRUE(eventually([&] { return saved().edits.keeps.size() == 2; }));
    EXPECT_EQ(saved().edits.dismissals.size(), 1U);
    desktop.keys("ctrl+z");
    EXPECT_TRUE(eventually([&] { return saved().edits.keeps.empty(); }));
}

TEST_F(ViewerReview, ADragOnTheWaveformBleepsAndIsHeard) {
    desktop.environment = "SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=heard.raw";
    ASSERT_NO_FATAL_FAILURE(start());
    desktop.click("waveform/bleep");
    const Box waveform = desktop.find("waveform");
    desktop.drag({waveform.x + 0.4 * waveform.width, waveform.centre().y},
                 {waveform.x + 0.6 * waveform.width, waveform.centre().y});
    ASSERT_TRUE(eventually([&] { return saved().edits.mutes.size() == 1; }));
    const review::Mute mute = saved().edits.mutes[0];
    EXPECT_NEAR(mute.seconds.low, 2, 0.03);
    EXPECT_NEAR(mute.seconds.high, 3, 0.03);

    // The clip's own tone has 440 Hz, so only a bleep repeats itself after a millisecond.
    const auto has_bleep = [&] {
        const std::string bytes = folder.read("heard.raw");
        constexpr size_t period = size_t{4} * 48;
        for (size_t from = 0; from + 5 * period < bytes.size(); from += period)
            if (bytes.find_first_not_of('\0', from) < from + period &&
                bytes.compare(from, 4 * period, bytes, from + period, 4 * period) == 0)
                return true;
        return false;
    };
    EXPECT_TRUE(eventually(has_bleep));
}

TEST_F(ViewerReview, WithoutASoundDeviceItSaysSoOnce) {
    desktop.environment = "SDL_AUDIODRIVER=none";
    ASSERT_NO_FATAL_FAILURE(start());
    ASSERT_TRUE(said("no sound device"));
    shell(folder, "cp three.mkv other.mkv");
    desktop.answer("ctrl+o", "other.mkv");
    ASSERT_TRUE(desktop.title_comes_to_have("other.mkv"));
    desktop.find("waveform");
    EXPECT_EQ(viewer->err().find("no sound device"), viewer->err().rfind("no sound device"));
}

TEST_F(ViewerReview, PlainChoicesChangeTheChain) {
    ASSERT_NO_FATAL_FAILURE(start());
    desktop.click("settings/Choices");
    desktop.click("choices/Pixelate");
    desktop.keys("ctrl+c");
    EXPECT_TRUE(said("redact=mode=pixelate"));
}

TEST(EditsStore, NeverReplacesWhatItCannotReadAndKeepsTheUsersComments) {
    const Scratch folder;
    const review::EditsFile masked{{.masks = {{{1, 2, 3, 4}}}}};
    gui::EditsStore store(folder.write("e.toml", "[[mute"), {});
    store.save(masked);
    EXPECT_EQ(folder.read("e.toml"), "[[mute");

    const std::string typed = "# The witness's name\n[[mute]]\nstart = 1\nend = 2\n";
    last_write_time(folder.write("e.toml", typed),
                    std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
    EXPECT_TRUE(eventually([&] { return store.poll(); }));
    EXPECT_EQ(store.content().edits.mutes.size(), 1U);
    store.save(masked);
    EXPECT_FALSE(store.poll());
    EXPECT_EQ(folder.read("e.toml"), review::edits_text(masked));
    EXPECT_EQ(folder.read("e.toml~"), typed);

    // What has just been saved by hand is not replaced before it has been read.
    folder.write("e.toml", typed);
    store.save({});
    EXPECT_EQ(folder.read("e.toml"), typed);
}

}  // namespace
}  // namespace framelane::test
