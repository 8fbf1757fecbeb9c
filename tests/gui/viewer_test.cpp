// The real window under a virtual display, driven by real input events.
#include <csignal>
#include <nlohmann/json.hpp>

#include "pipeline/chain/preset.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/desktop.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/redaction.hpp"

namespace framelane::test {
namespace {

class Viewer : public testing::Test {
protected:
    void start(const std::string& arguments) { viewer = desktop.start_viewer(arguments); }

    void quit() {
        desktop.keys("ctrl+q");
        EXPECT_EQ(viewer->wait().status, 0);
        viewer.reset();
    }

    bool said(const std::string& part) const {
        return eventually([&] { return viewer->err().find(part) != std::string::npos; });
    }

    void pause_at(int frame) const {
        ASSERT_TRUE(desktop.title_comes_to_have("sample.mp4"));
        desktop.keys("space Home");
        ASSERT_TRUE(desktop.title_comes_to_have("paused at frame 0)"));
        for (int i = 0; i < frame; ++i) desktop.keys("Right");
        ASSERT_TRUE(desktop.title_comes_to_have("paused at frame " + std::to_string(frame) + ")"));
    }

    Chain save(const std::string& name) const {
        desktop.answer("ctrl+shift+s", name);
        EXPECT_TRUE(said(name)) << viewer->err();
        return load_preset(folder / name);
    }

    std::string shown_results(const std::string& name) const {
        desktop.answer("ctrl+p", name);
        EXPECT_TRUE(said(name)) << viewer->err();
        return folder.read(name);
    }

    /// Where a point of the sample is on the screen.
    Point on_screen(double x, double y) const { return desktop.on_picture({x, y}, {768, 576}); }

    /// Drags from a slider's left end to that share of its length.
    void slide(const std::string& widget, double share) const {
        const Box slider = desktop.find(widget);
        desktop.drag({slider.x + 2, slider.centre().y}, {slider.x + share * slider.width, slider.centre().y});
    }

    /// Whether any pixel of the screen in that area has such a red and green.
    bool shows(const Box& area, const std::function<bool(int, int)>& is_wanted) const {
        const HostImage screen = desktop.screenshot();
        const Rect pixels = intersection(area.enclosing(), screen.size);
        for (int y = pixels.y; y < pixels.y + pixels.height; ++y)
            for (int x = pixels.x; x < pixels.x + pixels.width; ++x)
                if (is_wanted(screen.at(x, y, 0), screen.at(x, y, 1))) return true;
        return false;
    }

    Scratch folder;
    Desktop desktop{folder};
    std::unique_ptr<Process> viewer;
};

TEST_F(Viewer, WhatIsTunedAndSavedGivesTheSameResultsHeadless) {
    shell(folder, "cp $SAMPLE sample.mp4");
    start("-p gaussian=sigma=0.3,hog=min_height=72:scale=1.1");
    desktop.answer("ctrl+o", "sample.mp4");
    ASSERT_NO_FATAL_FAILURE(pause_at(4));
    const std::string untuned = shown_results("untuned.jsonl");
    desktop.keys("Left Left");
    ASSERT_TRUE(desktop.title_comes_to_have("frame 2)"));
    desktop.keys("Right Right");
    ASSERT_TRUE(desktop.title_comes_to_have("frame 4)"));
    EXPECT_EQ(shown_results("again.jsonl"), untuned);

    slide("chain/gaussian/sigma", 0.09);
    ASSERT_TRUE(desktop.title_comes_to_have("*sample.mp4 (paused at frame 4)"));
    desktop.answer("a", "stats");
    desktop.answer("a", "sobel");
    desktop.keys("ctrl+z");
    const Chain saved = save("tuned.toml");
    ASSERT_EQ(saved.size(), 3U) << chain_text(saved);
    EXPECT_GT(std::get<double>(saved[0].values[0]), 0.5);
    EXPECT_EQ(saved[2].id, "stats");

    const std::string shown = shown_results("shown.jsonl");
    EXPECT_NE(shown, untuned);
    const Outcome headless =
        shell(folder, "framelane process sample.mp4 --preset tuned.toml --frames 5 --results -");
    EXPECT_EQ(lines_of(headless.out).at(4) + "\n", shown);

    const auto detections = nlohmann::json::parse(shown)["detections"];
    ASSERT_GE(detections.size(), 2U);
    for (const auto& box : detections) {
        const Point foot = on_screen(box["x"].get<double>() + box["width"].get<double>() / 2,
                                     box["y"].get<double>() + box["height"].get<double>());
        const auto is_green = [](int red, int green) { return green > 200 && red < 90; };
        EXPECT_TRUE(eventually([&] { return shows({foot.x, foot.y - 2, 1, 4}, is_green); })) << box;
    }
    quit();
    EXPECT_FALSE(exists(folder / "state/framelane/unsaved") && !is_empty(folder / "state/framelane/unsaved"));
}

TEST_F(Viewer, AKernelIsWrittenTunedBrokenAndMendedAndGivesTheSamePictureHeadless) {
    const auto write_code = [&](const std::string& code) {
        desktop.click("code/text");
        desktop.keys("--delay 0 ctrl+a");  // Ctrl is up again before the viewer comes to the A.
        desktop.xdotool("type --delay 2 '" + code + "'");
        ASSERT_TRUE(eventually([&] {
            return !shell(folder, "grep -F '" + code + "' state/framelane/unsaved/*.cu").out.empty();
        }));
        desktop.keys("ctrl+s");
        ASSERT_TRUE(eventually([&] { return folder.read("mine.cu") == code; }));
        desktop.keys("Escape");
    };
    const auto picture_comes_to_show = [&](const std::function<bool(int, int)>& is_wanted) {
        const Point middle = desktop.find("picture/input").centre();
        return eventually([&] { return shows({middle.x, middle.y, 1, 1}, is_wanted); });
    };
    const auto picture_has_red = [&](int least, int most) {
        return picture_comes_to_show([&](int red, int /*green*/) { return red >= least && red <= most; });
    };
    const std::string head = R"(PARAM(red, 0.2, 0, 1, "Red.") Color pixel(int x, int y) { return {red, )";

    start("$SAMPLE -p source");
    ASSERT_NO_FATAL_FAILURE(pause_at(2));
    desktop.answer("ctrl+k", "mine.cu");
    ASSERT_TRUE(desktop.title_comes_to_have("*sample.mp4"));
    ASSERT_NO_FATAL_FAILURE(write_code(head + "0, 0}; }"));
    ASSERT_TRUE(picture_has_red(51, 51));
    slide("chain/kernel/red", 0.8);
    ASSERT_TRUE(picture_has_red(150, 254));

    ASSERT_NO_FATAL_FAILURE(write_code(head + "green, 0}; }"));
    const Box problem = desktop.find("code/problem");
    EXPECT_TRUE(eventually(
        [&] { return shows(problem, [](int red, int green) { return red == 255 && green == 140; }); }));
    EXPECT_TRUE(picture_has_red(150, 254));
    ASSERT_NO_FATAL_FAILURE(write_code(head + "0.2 + input(x, y).g, 0}; }"));
    ASSERT_TRUE(picture_comes_to_show([](int red, int green) { return red >= 150 && green >= 51; }));
    EXPECT_TRUE(eventually([&] { return !desktop.has("code/problem"); }));

    save("mine.toml");
    desktop.answer("ctrl+p", "shown.png");
    ASSERT_TRUE(said("shown.png"));
    quit();
    ASSERT_EQ(
        shell(folder, "framelane process $SAMPLE --preset mine.toml --allow-code --frames 3 -o out/%d.png")
            .status,
        0);
    EXPECT_TRUE(images_near(read_clip(folder / "shown.png").frames.at(0).picture,
                            read_clip(folder / "out/3.png").frames.at(0).picture));

    // Opened again, the preset's code waits for approval.
    std::filesystem::remove_all(folder / "cache");
    start("$SAMPLE --preset mine.toml");
    ASSERT_TRUE(desktop.title_comes_to_have("sample.mp4"));
    EXPECT_FALSE(exists(folder / "cache/framelane/kernels"));
    desktop.click("approval/run");
    EXPECT_TRUE(eventually([&] { return exists(folder / "cache/framelane/kernels"); }));
    quit();
}

TEST_F(Viewer, ARectangleIsDrawnOnThePictureAndUnsavedChangesOutliveTheWindow) {
    start("$SAMPLE -p gray");
    ASSERT_NO_FATAL_FAILURE(pause_at(0));
    desktop.answer("a", "crop");
    desktop.drag(on_screen(400, 300), on_screen(100, 200));
    viewer->signal(SIGTERM);
    EXPECT_EQ(viewer->wait().status, 130);

    const Chain kept = load_preset(*std::filesystem::directory_iterator(folder / "state/framelane/unsaved"));
    const std::array expected{100, 200, 300, 100};
    for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_NEAR(std::get<double>(kept.at(1).values[i]), expected[i], 2);
}

TEST_F(Viewer, ABadInputLeavesWhatWasOpenAndAnExportEqualsProcess) {
    folder.write("notes.mp4", "no video");
    start("$SAMPLE -p median,motion");
    ASSERT_NO_FATAL_FAILURE(pause_at(1));
    desktop.answer("ctrl+o", "notes.mp4");
    EXPECT_TRUE(said("warning: " + (folder / "notes.mp4").string())) << viewer->err();
    EXPECT_TRUE(desktop.title_comes_to_have("sample.mp4 (paused at frame 1)"));

    desktop.answer("ctrl+e", "all.jsonl");
    ASSERT_TRUE(said("Exported 80 frames")) << viewer->err();
    desktop.keys("ctrl+c");
    ASSERT_TRUE(said("Copied: "));
    const std::string command = lines_of(viewer->err().substr(viewer->err().find("framelane process"))).at(0);
    EXPECT_EQ(shell(folder, command).status, 0) << command;
    EXPECT_EQ(folder.read("all.jsonl"), folder.read("results.jsonl"));
    EXPECT_EQ(shown_results("shown.jsonl"), lines_of(folder.read("all.jsonl")).at(1) + "\n");
    quit();
}

TEST_F(Viewer, AnotherInputKeepsTheOptionsButNotTheRange) {
    shell(folder, "cp $SAMPLE other.mp4");
    start("$SAMPLE -p gray --strict-tls --input-option probesize=100000 --start 2");
    ASSERT_TRUE(desktop.title_comes_to_have("sample.mp4"));
    desktop.answer("ctrl+o", "other.mp4");
    ASSERT_TRUE(desktop.title_comes_to_have("other.mp4"));
    desktop.keys("ctrl+c");
    ASSERT_TRUE(said("--results"));
    EXPECT_THAT(viewer->err(),
                testing::HasSubstr("other.mp4 -p gray --input-option probesize=100000 --strict-tls"));
    quit();
}

TEST_F(Viewer, AStreamNeverShowsWhatIsLookedAtInsideARedaction) {
    const std::string address =
        fmt::format("udp://127.0.0.1:{}?localaddr=127.0.0.1", LoopbackServer::free_port());
    Process listener(folder, "exec ffmpeg -v debug -f mpegts -i '" + address +
                                 "&timeout=30000000' -frames:v 30 -c copy heard.ts");
    ASSERT_TRUE(eventually([&] { return listener.err().find("udp @") != std::string::npos; }))
        << listener.err();
    std::string boxes;
    for (int frame = 1; frame <= 80; ++frame) boxes += fmt::format("{},1,100,100,300,300,1\n", frame);
    folder.write("boxes.txt", boxes);
    start("$SAMPLE -p import=file=boxes.txt,redact=mode=fill");
    ASSERT_TRUE(desktop.title_comes_to_have("sample.mp4"));
    desktop.answer("ctrl+shift+r", address);
    desktop.xdotool("keydown o");
    listener.wait();
    desktop.xdotool("keyup o");
    const Clip heard = read_clip(folder / "heard.ts");
    ASSERT_EQ(heard.frames.size(), 30U) << viewer->err();
    for (const Decoded& frame : heard.frames)
        EXPECT_EQ(black_share(frame.picture, {100, 100, 300, 300}), 1) << frame.index;
    quit();
}

TEST(ViewerStart, WithoutADisplayItSaysWhatWorks) {
    const Outcome outcome =
        shell(Scratch(), "unset DISPLAY WAYLAND_DISPLAY XDG_RUNTIME_DIR; framelane view --backend cpu");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr("'framelane process' needs no display"));
}

}  // namespace
}  // namespace framelane::test
