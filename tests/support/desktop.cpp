#include "tests/support/desktop.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/clips.hpp"

namespace framelane::test {
namespace {

bool is_settled(const nlohmann::json& state) {
    return state["is_settled"].get<bool>();
}

}  // namespace

Desktop::Desktop(const Scratch& folder) : folder_(folder), screen_(folder / "Xvfb_screen0") {
    if (const char* given = std::getenv("FRAMELANE_TEST_SCREEN"); given != nullptr) {
        display_ = "$DISPLAY";
        screen_ = given;
    } else {
        server_ = std::make_unique<Process>(
            folder,
            "exec Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset -r -fbdir . 3>display");
        if (!eventually([&] { return folder.read("display").ends_with('\n'); }))
            throw std::runtime_error("Xvfb did not start: " + server_->err());
        display_ = ":" + lines_of(folder.read("display")).at(0);
    }
    prefix_ = fmt::format(
        "unset WAYLAND_DISPLAY; export DISPLAY={} XDG_STATE_HOME=\"$PWD/state\" "
        "XDG_CACHE_HOME=\"$PWD/cache\" FRAMELANE_TEST_PROBE=\"$PWD/probe.json\"; ",
        display_);
}

std::unique_ptr<Process> Desktop::start_viewer(const std::string& arguments) const {
    remove(folder_ / "probe.json");
    auto viewer =
        std::make_unique<Process>(folder_, prefix_ + environment + " exec framelane view " + arguments);
    if (!eventually([&] { return exists(folder_ / "probe.json") && !title().empty(); }))
        throw std::runtime_error("no window came: " + viewer->err());
    xdotool("search --name Framelane windowmove 0 0 windowsize 1280 720");
    settle();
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

nlohmann::json Desktop::state() const {
    return nlohmann::json::parse(folder_.read("probe.json"));
}

void Desktop::await(const std::string& what, const std::function<bool(const nlohmann::json&)>& holds) const {
    if (!eventually([&] { return holds(state()); }))
        throw std::runtime_error("waited in vain for " + what + "; the viewer says " + state().dump());
}

void Desktop::move_to(Point place) const {
    const nlohmann::json pixel{std::round(place.x), std::round(place.y)};
    xdotool(fmt::format("mousemove {:.0f} {:.0f}", std::round(place.x), std::round(place.y)));
    await("the pointer", [&](const auto& now) { return now["pointer"] == pixel && is_settled(now); });
}

void Desktop::set_button(bool is_pressed) const {
    xdotool(is_pressed ? "mousedown 1" : "mouseup 1");
    await("the button", [&](const auto& now) { return now["is_pressed"] == is_pressed && is_settled(now); });
}

/// Events arrive in order, so once the viewer has seen this move, it has seen every key before it.
void Desktop::settle() const {
    constexpr double right = 1278, bottom = 718;
    move_to({state()["pointer"][0] == right ? right - 1 : right, bottom});
}

void Desktop::click(Point place) const {
    drag(place, place);
}

void Desktop::drag(Point from, Point to) const {
    settle();
    move_to(from);
    set_button(true);
    move_to(to);
    set_button(false);
    settle();
}

bool Desktop::has(const std::string& widget) const {
    return state()["widgets"].contains(widget);
}

Box Desktop::find(const std::string& widget) const {
    settle();
    std::array<double, 4> area{};
    await(widget, [&](const nlohmann::json& now) {
        const bool is_there = now["widgets"].contains(widget) && is_settled(now);
        if (is_there) now["widgets"][widget].get_to(area);
        return is_there;
    });
    return {area[0], area[1], area[2], area[3]};
}

Point Desktop::on_picture(Point point, Size input) const {
    const Box shown = find("picture/input");
    return {shown.x + shown.width * point.x / input.width, shown.y + shown.height * point.y / input.height};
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
