// The real window under a virtual display, driven by real input events.
#include <csignal>

#include "tests/support/clips.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

TEST(Viewer, PausesAndASliderChangesThePicture) {
    const Scratch folder;
    if (std::getenv("__GLX_VENDOR_LIBRARY_NAME") != nullptr)
        GTEST_SKIP() << "OpenGL is tied to another display";
    const Process display(
        folder, "exec Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset -fbdir . 3>number");
    ASSERT_TRUE(eventually([&] { return folder.read("number").ends_with('\n'); })) << display.err();
    const std::string on_display =
        "unset WAYLAND_DISPLAY; export DISPLAY=:" + lines_of(folder.read("number")).at(0) + "; ";
    const auto xdotool = [&](const std::string& arguments) {
        return shell(folder, on_display + "xdotool " + arguments).status == 0;
    };
    const auto picture = [&] {
        const HostImage screen =
            read_clip(folder.write("screen.xwd", folder.read("Xvfb_screen0"))).frames.at(0).picture;
        return generate({400, 400}, 1,
                        [&](int x, int y, int /*c*/) { return screen.at(600 + x, 100 + y, 1); });
    };
    const auto detail = [&] {
        const HostImage shown = picture();
        return mean_error(shown, generate(shown.size, 1, [&](int x, int y, int /*c*/) {
                              return shown.at(std::max(x - 1, 0), y);
                          }));
    };

    Process viewer(folder, on_display + "exec framelane view --backend cpu -p gaussian=sigma=0.3");
    ASSERT_TRUE(eventually([&] { return detail() > 2; })) << viewer.err();
    ASSERT_TRUE(xdotool("mousemove 700 300 sleep 0.2 key space"));
    EXPECT_TRUE(eventually([&] { return xdotool("search --name 'sample.mp4 .paused.'"); }));
    const double sharp = detail();
    ASSERT_TRUE(xdotool("mousemove 200 46 sleep 0.3 mousedown 1"));
    EXPECT_TRUE(eventually([&] { return detail() < sharp / 2; }));
    viewer.signal(SIGTERM);
    EXPECT_EQ(viewer.wait().status, 130);
}

TEST(Viewer, WithoutADisplayItSaysWhatWorks) {
    const Outcome outcome =
        shell(Scratch(), "unset DISPLAY WAYLAND_DISPLAY XDG_RUNTIME_DIR; framelane view --backend cpu");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr("'framelane process' needs no display"));
}

}  // namespace
}  // namespace framelane::test
