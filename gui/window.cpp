#include "gui/window.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <utility>

#include "gui/theme.hpp"
#include "kernels/error.hpp"

namespace framelane::gui {
namespace {

[[noreturn]] void fail() {
    const char* reason = nullptr;
    glfwGetError(&reason);
    const std::string message =
        std::string("cannot open a window: ") + (reason != nullptr ? reason : "unknown reason");
    glfwTerminate();
    throw Error(message + "; 'framelane process' needs no display");
}

Window& owner_of(GLFWwindow* handle) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
}

int key_by_cap(int key) {
    const char* cap = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, 0);
    return cap != nullptr && cap[0] >= 'a' && cap[0] <= 'z' ? GLFW_KEY_A + cap[0] - 'a' : key;
}

/// Newer versions spread a burst of input over several frames.
bool imgui_holds_input() {
#if IMGUI_VERSION_NUM >= 18700
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
    return false;
#endif
}

/// Keys wait in our queue, and newer versions would pair one with the modifiers that are down only now.
void give_key_to_imgui(GLFWwindow* handle, int key, int scancode, int action, int modifiers) {
#if IMGUI_VERSION_NUM >= 18900
    const auto set = [&](ImGuiKey modifier, int bit, int left, int right) {
        const bool is_down = key == left || key == right ? action != GLFW_RELEASE : (modifiers & bit) != 0;
        ImGui::GetIO().AddKeyEvent(modifier, is_down);
    };
    set(ImGuiMod_Ctrl, GLFW_MOD_CONTROL, GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL);
    set(ImGuiMod_Shift, GLFW_MOD_SHIFT, GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT);
    set(ImGuiMod_Alt, GLFW_MOD_ALT, GLFW_KEY_LEFT_ALT, GLFW_KEY_RIGHT_ALT);
    set(ImGuiMod_Super, GLFW_MOD_SUPER, GLFW_KEY_LEFT_SUPER, GLFW_KEY_RIGHT_SUPER);
    ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
    const int ours = queue.size();
    ImGui_ImplGlfw_KeyCallback(handle, key, scancode, action, modifiers);
    for (int i = queue.size() - 1; i >= ours; --i)
        if (queue[i].Type == ImGuiInputEventType_Key && (queue[i].Key.Key & ImGuiMod_Mask_) != 0)
            queue.erase(&queue[i]);
#else
    ImGui_ImplGlfw_KeyCallback(handle, key, scancode, action, modifiers);
#endif
}

/// Most of the screen, but no less than the layout needs.
std::pair<int, int> first_size() {
    int width = 0, height = 0;
    float scale = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor(); monitor != nullptr) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
    }
    const auto share = [&](int length) {
        return static_cast<int>(0.85F * static_cast<float>(length) / scale);
    };
    return {std::clamp(share(width), 1280, 1920), std::clamp(share(height), 720, 1080)};
}

/// Somewhat quicker than the screen, so that it never competes with vertical sync where there is one.
std::chrono::duration<double> shortest_frame() {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* mode = monitor == nullptr ? nullptr : glfwGetVideoMode(monitor);
    return std::chrono::duration<double>(1 / std::max(120.0, mode == nullptr ? 0 : 1.25 * mode->refreshRate));
}

/// On Wayland, a swap that waits for vertical sync blocks for as long as the window is hidden. Nothing tears
/// there anyway.
bool can_wait_for_sync() {
#ifdef GLFW_PLATFORM
    return glfwGetPlatform() != GLFW_PLATFORM_WAYLAND;
#else
    return true;
#endif
}

}  // namespace

Window::Window() {
#ifdef GLFW_PLATFORM
    // Or Wayland's library prints an error before GLFW goes on to X11.
    if (std::getenv("WAYLAND_DISPLAY") == nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (glfwInit() == GLFW_FALSE) fail();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "framelane");
    const auto [width, height] = first_size();
    handle_ = glfwCreateWindow(width, height, "Framelane", nullptr, nullptr);
    if (handle_ == nullptr) fail();
    glfwSetWindowSizeLimits(handle_, 800, 480, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(can_wait_for_sync() ? 1 : 0);
    shortest_frame_ = shortest_frame();

    listen_for_events();
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(handle_, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
    take_over_keys();
}

/// GLFW does not say whether a wait has ended for an event, and on a busy machine the time it took says
/// nothing. ImGui passes each event on to the callback that was there before its own.
void Window::listen_for_events() {
    glfwSetWindowUserPointer(handle_, this);
    const auto note = [](GLFWwindow* /*handle*/, auto... /*details*/) { has_event = true; };
    glfwSetMouseButtonCallback(handle_, note);
    glfwSetScrollCallback(handle_, note);
    glfwSetCursorEnterCallback(handle_, note);
    glfwSetWindowFocusCallback(handle_, note);
    glfwSetWindowRefreshCallback(handle_, note);
    glfwSetFramebufferSizeCallback(handle_, note);
    glfwSetWindowContentScaleCallback(handle_, note);
    glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
        owner_of(handle).last_pointer_ = {x, y};
        has_event = true;
    });
}

void Window::take_over_keys() {
    glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int scancode, int action, int modifiers) {
        // A held key must not pile up behind slow frames.
        if (std::deque<KeyEvent>& keys = owner_of(handle).keys_; action != GLFW_REPEAT || keys.empty())
            keys.push_back({key, scancode, action, modifiers});
    });
    glfwSetCharCallback(handle_, [](GLFWwindow* handle, unsigned character) {
        owner_of(handle).keys_.push_back({.character = character});
    });
    glfwSetDropCallback(handle_, [](GLFWwindow* handle, int count, const char** paths) {
        owner_of(handle).dropped_.assign(paths, paths + count);
    });
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwDestroyWindow(handle_);
    glfwTerminate();
}

bool Window::wait_for_events(double most_seconds) {
    // Without vertical sync, a flood of events would have the window take the GPU from the stages.
    std::this_thread::sleep_until(frame_began_ + shortest_frame_);
    if (frames_owed_ > 0) {
        --frames_owed_;
        glfwPollEvents();
        has_event = false;
        return true;
    }
    glfwWaitEventsTimeout(most_seconds);
    return has_event.exchange(false) || !keys_.empty() || !dropped_.empty();
}

void Window::wake() {
    has_event = true;
    glfwPostEmptyEvent();
}

void Window::follow_content_scale() {
    float scale = 1;
    int width = 0, pixels = 0;
    glfwGetWindowContentScale(handle_, &scale, nullptr);
    glfwGetWindowSize(handle_, &width, nullptr);
    glfwGetFramebufferSize(handle_, &pixels, nullptr);
    if (scale == content_scale_) return;
    if (std::exchange(content_scale_, scale) > 0) ImGui_ImplOpenGL3_DestroyDeviceObjects();
    apply_theme(scale, width > 0 && pixels > 0 ? static_cast<float>(pixels) / static_cast<float>(width) : 1);
    ImGui_ImplOpenGL3_CreateDeviceObjects();
}

/// Older versions of ImGui look at the keys once a frame, and would miss one that is released within it. So a
/// frame gets only one press, unless it is text.
void Window::deliver_keys() {
    pressed_ = {};
    if (holds_input_) return;
    if (frames_without_keys_ > 0) {
        --frames_without_keys_;
        return;
    }
    for (bool has_text = false; !keys_.empty() && pressed_ == Chord{}; keys_.pop_front()) {
        const KeyEvent& event = keys_.front();
        if (event.character != 0) {
            ImGui_ImplGlfw_CharCallback(handle_, event.character);
            has_text = true;
            continue;
        }
        const int modifiers = event.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT);
        const bool types = ImGui::GetIO().WantTextInput && event.key < GLFW_KEY_ESCAPE &&
                           (modifiers & GLFW_MOD_CONTROL) == 0;
        const bool is_modifier = event.key >= GLFW_KEY_LEFT_SHIFT && event.key <= GLFW_KEY_RIGHT_SUPER;
        if (event.action != GLFW_RELEASE && !types && !is_modifier) {
            if (has_text) return;
            pressed_ = {key_by_cap(event.key), modifiers};
            is_repeat_ = event.action == GLFW_REPEAT;
            if (modifiers == 0) held_.insert(pressed_.key);
        }
        if (event.action == GLFW_RELEASE) held_.erase(key_by_cap(event.key));
        give_key_to_imgui(handle_, event.key, event.scancode, event.action, event.modifiers);
    }
    // The character of a key that opens a dialog is not meant for it.
    if (pressed_ != Chord{} && !keys_.empty() && keys_.front().character != 0) keys_.pop_front();
}

void Window::begin_frame() {
    frame_began_ = std::chrono::steady_clock::now();
    follow_content_scale();
    deliver_keys();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void Window::end_frame() {
    // ImGui shows the effect of an input, and gives a new dialog the keyboard, a few frames later.
    constexpr int settling_frames = 3;
    const bool has_popup = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    if (std::exchange(had_popup_, has_popup) != has_popup) frames_without_keys_ = settling_frames;
    const ImGuiIO& io = ImGui::GetIO();
    const bool clicked = ImGui::IsMouseClicked(ImGuiMouseButton_Left) ||
                         ImGui::IsMouseReleased(ImGuiMouseButton_Left) ||
                         ImGui::IsMouseReleased(ImGuiMouseButton_Right);
    holds_input_ = imgui_holds_input();
    if (clicked || holds_input_ || pressed_ != Chord{} || !keys_.empty() || frames_without_keys_ > 0 ||
        io.MouseWheel != 0)
        frames_owed_ = settling_frames;
    else if (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)
        frames_owed_ = std::max(frames_owed_, 1);

    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(handle_);
}

void Window::close() {
    glfwSetWindowShouldClose(handle_, GLFW_TRUE);
}

bool Window::should_close() const {
    return glfwWindowShouldClose(handle_) == GLFW_TRUE;
}

void Window::set_title(const std::string& title) {
    if (title != title_) glfwSetWindowTitle(handle_, (title_ = title).c_str());
}

}  // namespace framelane::gui
