#include "gui/window.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>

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

}  // namespace

Window::Window() {
    if (glfwInit() == GLFW_FALSE) fail();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    handle_ = glfwCreateWindow(1280, 720, "Framelane", nullptr, nullptr);
    if (handle_ == nullptr) fail();
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(1);
    glfwSetWindowUserPointer(handle_, this);
    // ImGui installs its own callback next, and calls this one too.
    glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int /*code*/, int action, int /*modifiers*/) {
        if (action == GLFW_PRESS)
            static_cast<Window*>(glfwGetWindowUserPointer(handle))->keys_.push_back(key);
    });

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    float content_scale = 1;
    int width = 1, pixels = 1;
    glfwGetWindowContentScale(handle_, &content_scale, nullptr);
    glfwGetWindowSize(handle_, &width, nullptr);
    glfwGetFramebufferSize(handle_, &pixels, nullptr);
    apply_theme(content_scale, static_cast<float>(pixels) / static_cast<float>(width));
    ImGui_ImplGlfw_InitForOpenGL(handle_, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwDestroyWindow(handle_);
    glfwTerminate();
}

bool Window::wait_for_events(double most_seconds) {
    if (frames_owed_ > 0) {
        --frames_owed_;
        glfwPollEvents();
        return true;
    }
    const double deadline = glfwGetTime() + most_seconds;
    glfwWaitEventsTimeout(most_seconds);
    return glfwGetTime() < deadline;
}

void Window::wake() {
    glfwPostEmptyEvent();
}

void Window::begin_frame() {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void Window::end_frame() {
    // ImGui shows the effect of an input a frame or two later.
    const ImGuiIO& io = ImGui::GetIO();
    const bool clicked =
        ImGui::IsMouseClicked(ImGuiMouseButton_Left) || ImGui::IsMouseReleased(ImGuiMouseButton_Left);
    if (clicked || !keys_.empty() || io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0)
        frames_owed_ = 2;
    keys_.clear();

    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(handle_);
}

bool Window::pressed(int key) const {
    return !ImGui::GetIO().WantTextInput && std::ranges::find(keys_, key) != keys_.end();
}

bool Window::should_close() const {
    return glfwWindowShouldClose(handle_) == GLFW_TRUE;
}

void Window::set_title(const std::string& title) {
    if (title != title_) glfwSetWindowTitle(handle_, (title_ = title).c_str());
}

}  // namespace framelane::gui
