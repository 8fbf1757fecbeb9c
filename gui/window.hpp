#pragma once

#include <string>
#include <vector>

struct GLFWwindow;

namespace framelane::gui {

/// A window with an OpenGL context and Dear ImGui.
class Window {
public:
    /// Throws `Error` with the reason if none can be opened.
    Window();
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// Sleeps until there is something new to draw, or for `most_seconds`. Returns whether there is.
    bool wait_for_events(double most_seconds);
    /// Makes `wait_for_events` return. Any thread may call it.
    static void wake();

    void begin_frame();
    void end_frame();

    /// Whether a GLFW key went down since the last frame, other than to type text.
    bool pressed(int key) const;
    bool should_close() const;
    void set_title(const std::string& title);

private:
    GLFWwindow* handle_ = nullptr;
    std::string title_;
    std::vector<int> keys_;
    int frames_owed_ = 2;
};

}  // namespace framelane::gui
