#pragma once

#include "tests/support/host_image.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {

/// A display for the real viewer, in `folder`, with real input events. It is a new virtual one, unless
/// FRAMELANE_TEST_SCREEN names the frame buffer file of an Xvfb on $DISPLAY.
class Desktop {
public:
    explicit Desktop(const Scratch& folder);

    /// Starts `framelane view` at 1280x720 in the top left corner, with its state in the folder.
    std::unique_ptr<Process> start_viewer(const std::string& arguments) const;

    void xdotool(const std::string& arguments) const;
    void keys(const std::string& names) const { xdotool("key " + names); }
    /// Opens a dialog with a shortcut, types into it and confirms.
    void answer(const std::string& shortcut, const std::string& text) const;
    void click(int x, int y, int button = 1) const;
    void drag(int from_x, int from_y, int to_x, int to_y) const;

    std::string title() const;
    testing::AssertionResult title_comes_to_have(const std::string& part) const;
    HostImage screenshot() const;

private:
    const Scratch& folder_;
    std::filesystem::path screen_;
    std::unique_ptr<Process> server_;
    std::string display_, prefix_;
};

}  // namespace framelane::test
