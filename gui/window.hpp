#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <set>
#include <string>
#include <utility>
#include <vector>

struct GLFWwindow;

namespace framelane::gui {

/// A GLFW key with its modifiers. A letter is the one on the key's cap, whatever the layout.
struct Chord {
    int key = 0, modifiers = 0;

    bool operator==(const Chord&) const = default;
};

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

    /// The key that went down for this frame, if one did.
    Chord pressed() const { return pressed_; }
    bool is_held(int key) const { return held_.contains(key); }
    bool is_repeat() const { return is_repeat_; }
    std::vector<std::string> take_dropped_files() { return std::exchange(dropped_, {}); }
    /// Where the pointer's last event put it. Every event before that one has arrived too.
    std::array<double, 2> last_pointer() const { return last_pointer_; }
    /// Whether the frames so far show the effect of all input.
    bool is_settled() const { return frames_owed_ == 0; }

    bool should_close() const;
    void close();
    void set_title(const std::string& title);

private:
    struct KeyEvent {
        int key = 0, scancode = 0, action = 0, modifiers = 0;
        unsigned character = 0;  ///< If it is text instead.
    };

    void listen_for_events();
    void take_over_keys();
    void follow_content_scale();
    void deliver_keys();

    static inline std::atomic<bool> has_event = false;

    GLFWwindow* handle_ = nullptr;
    std::array<double, 2> last_pointer_{};
    std::string title_;
    std::deque<KeyEvent> keys_;
    std::vector<std::string> dropped_;
    Chord pressed_;
    std::set<int> held_;
    bool is_repeat_ = false, had_popup_ = false, holds_input_ = false;
    std::chrono::steady_clock::time_point frame_began_;
    std::chrono::duration<double> shortest_frame_{};
    float content_scale_ = 0;
    int frames_owed_ = 3, frames_without_keys_ = 0;
};

}  // namespace framelane::gui
