#include "tests/support/desktop.hpp"

#include <fmt/format.h>

#include "tests/support/clips.hpp"

namespace framelane::test {

Desktop::Desktop(const Scratch& folder) : folder_(folder), screen_(folder / "Xvfb_screen0") {
    if (const char* given = std::getenv("FRAMELANE_TEST_SCREEN"); given != nullptr) {
        display_ = "$DISPLAY";
        screen_ = given;
    } else {
        server_ = std::make_unique<Process>(
            folder, "exec Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset -fbdir . 3>display");
        if (!eventually([&] { return folder.read("display").ends_with('\n'); }))
            throw std::runtime_error("Xvfb did not start: " + server_->err());
        display_ = ":" + lines_of(folder.read("display")).at(0);
    }
    prefix_ = fmt::format(
        "unset WAYLAND_DISPLAY; export DISPLAY={} XDG_STATE_HOME=\"$PWD/state\" "
        "XDG_CACHE_HOME=\"$PWD/cache\"; ",
        display_);
}

std::unique_ptr<Process> Desktop::start_viewer(const std::string& arguments) const {
    auto viewer = std::make_unique<Process>(folder_, prefix_ + "exec framelane view " + arguments);
    if (!eventually([&] { return !title().empty(); }))
        throw std::runtime_error("no window came: " + viewer->err());
    xdotool("search --name Framelane windowmove 0 0 windowsize 1280 720");
    xdotool("mousemove 1200 600 sleep 0.2");
    return viewer;
}

void Desktop::xdotool(const std::string& arguments) const {
    const Outcome outcome = shell(folder_, prefix_ + "xdotool " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.err;
}

void Desktop::answer(const std::string& shortcut, const std::string& text) const {
    keys(shortcut);
    xdotool("type '" + text + "'");
    keys("Return");
}

void Desktop::drag(int from_x, int from_y, int to_x, int to_y) const {
    // The window sees the pointer once a frame, and may be slow on a busy machine.
    xdotool(
        fmt::format("mousemove {} {} sleep 0.6 mousedown 1 sleep 0.6 mousemove {} {} sleep 0.6 mouseup 1 "
                    "sleep 0.3 mousemove 1200 600",
                    from_x, from_y, to_x, to_y));
}

void Desktop::click(int x, int y, int button) const {
    xdotool(fmt::format("mousemove {0} {1} sleep 0.6 mousedown {2} sleep 0.6 mouseup {2} sleep 0.3", x, y,
                        button));
}

std::string Desktop::title() const {
    return shell(folder_, prefix_ + "xdotool search --onlyvisible --name Framelane getwindowname").out;
}

testing::AssertionResult Desktop::title_comes_to_have(const std::string& part) const {
    if (eventually([&] { return title().find(part) != std::string::npos; }))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the title is " << title();
}

HostImage Desktop::screenshot() const {
    copy_file(screen_, folder_ / "screen.xwd", std::filesystem::copy_options::overwrite_existing);
    return read_clip(folder_ / "screen.xwd").frames.at(0).picture;
}

}  // namespace framelane::test
