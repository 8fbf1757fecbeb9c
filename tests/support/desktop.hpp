#pragma once

#include <nlohmann/json_fwd.hpp>

#include "pipeline/frame/box.hpp"
#include "tests/support/host_image.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {

/// A display for the real viewer, in `folder`, with real input events. It is a new virtual one, unless
/// FRAMELANE_TEST_SCREEN names the frame buffer file of an Xvfb on $DISPLAY.
///
/// Widgets are found by the ids of gui/probe.hpp, and each step of the mouse waits until the viewer has seen
/// it.
class Desktop {
public:
    explicit Desktop(const Scratch& folder);

    /// Variables for the viewer. A test is not to be heard.
    std::string environment = "SDL_AUDIODRIVER=dummy";

    /// Starts `framelane view` at 1280x720 in the top left corner, with its state in the folder.
    std::unique_ptr<Process> start_viewer(const std::string& arguments) const;

    void xdotool(const std::string& arguments) const;
    void keys(const std::string& names) const { xdotool("key " + names); }
    /// Opens a dialog with a shortcut, types into it and confirms.
    void answer(const std::string& shortcut, const std::string& text) const;
    void click(Point place) const;
    void click(const std::string& widget) const { click(find(widget).centre()); }
    void drag(Point from, Point to) const;

    /// Waits until all input so far has had its effect, and the widget is there. Throws if it does not come.
    Box find(const std::string& widget) const;
    /// Whether the last frame that was drawn has it.
    bool has(const std::string& widget) const;
    /// Where a point of the input's picture, which has that size, is on the screen.
    Point on_picture(Point point, Size input) const;

    std::string title() const;
    testing::AssertionResult title_comes_to_have(const std::string& part) const;
    HostImage screenshot() const;

private:
    nlohmann::json state() const;
    void await(const std::string& what, const std::function<bool(const nlohmann::json&)>& holds) const;
    void move_to(Point place) const;
    void set_button(bool is_pressed) const;
    void settle() const;

    const Scratch& folder_;
    std::filesystem::path screen_;
    std::unique_ptr<Process> server_;
    std::string display_, prefix_;
};

}  // namespace framelane::test
