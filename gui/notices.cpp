#include "gui/notices.hpp"

#include <cmath>

#include "gui/theme.hpp"
#include "gui/window.hpp"

namespace framelane::gui {

Log Notices::log() {
    return {.warn = [this](const std::string& text) { add(text, true); },
            .note = [this](const std::string& text) { add(text, false); }};
}

void Notices::add(const std::string& text, bool is_warning) {
    constexpr size_t most = 4;
    (is_warning ? terminal_.warn : terminal_.note)(text);
    const std::lock_guard lock(mutex_);
    std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
    notices_.push_front(
        {text, is_warning, std::chrono::steady_clock::now() + std::chrono::seconds(is_warning ? 15 : 5)});
    if (notices_.size() > most) notices_.pop_back();
    Window::wake();
}

bool Notices::drop_old() {
    const std::lock_guard lock(mutex_);
    return std::erase_if(notices_, [](const Notice& notice) {
               return notice.until < std::chrono::steady_clock::now();
           }) > 0;
}

void Notices::draw() {
    const std::lock_guard lock(mutex_);
    ImDrawList& list = *ImGui::GetForegroundDrawList();
    const ImVec2 corner = ImGui::GetWindowPos(), room = ImGui::GetWindowSize();
    const float margin = em(0.5F), wrap = room.x - 8 * margin;
    float bottom = corner.y + room.y - em(2.2F);
    for (Notice& notice : notices_) {
        const ImVec2 size = ImGui::CalcTextSize(notice.text.c_str(), nullptr, false, wrap);
        const ImVec2 low{corner.x + (room.x - size.x) / 2 - margin, bottom - size.y - 2 * margin},
            high{low.x + size.x + 2 * margin, bottom};
        list.AddRectFilled(low, high, colors::faded(colors::panel, 244), em(0.3F));
        list.AddRect(low, high, colors::faded(notice.is_warning ? colors::problem : colors::accent, 160),
                     em(0.3F));
        list.AddText(nullptr, 0, {std::round(low.x + margin), std::round(low.y + margin)},
                     notice.is_warning ? colors::problem : colors::text, notice.text.c_str(), nullptr, wrap);
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && ImGui::IsMouseHoveringRect(low, high))
            notice.until = {};
        bottom = low.y - margin / 2;
    }
}

}  // namespace framelane::gui
