#include "gui/viewer.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <utility>

#include "gui/chain_panel.hpp"
#include "gui/picture_panel.hpp"
#include "gui/presenter.hpp"
#include "gui/theme.hpp"
#include "gui/window.hpp"
#include "kernels/error.hpp"
#include "pipeline/player.hpp"

namespace framelane::gui {
namespace {

template <class Draw>
void panel(const char* name, ImVec2 corner, ImVec2 size, ImU32 color, Draw draw) {
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleColor(ImGuiCol_WindowBg, color);
    if (ImGui::Begin(name, nullptr,
                     ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove))
        draw();
    ImGui::End();
    ImGui::PopStyleColor();
}

class Viewer {
public:
    Viewer(const media::InputSettings& input, Chain chain, const Backend& backend, const Log& log)
        : chain_(std::move(chain)),
          backend_name_(fmt::format("{} ({})", backend.name(), backend.description())),
          presenter_(backend, log),
          player_(input, chain_, backend, log, Window::wake) {}

    void run(std::optional<PresetWatcher>& watcher, const Log& log, const std::stop_token& stop) {
        while (!window_.should_close() && !stop.stop_requested()) {
            const bool reloaded = watcher && reload(*watcher, log);
            if (window_.wait_for_events(0.1) || take_status() || reloaded) draw();
        }
    }

private:
    bool reload(PresetWatcher& watcher, const Log& log) {
        try {
            auto chain = watcher.poll();
            if (chain) player_.set_chain(chain_ = std::move(*chain));
            return chain.has_value();
        } catch (const Error& error) {
            log.warn(std::string("keeping the last good chain: ") + error.what());
            return false;
        }
    }

    /// Returns whether there is something new to show.
    bool take_status() {
        const Player::Status before = std::exchange(status_, player_.status());
        if (status_.shown != before.shown) presenter_.present(status_.shown->rgba);
        return status_.shown != before.shown || status_.problem != before.problem;
    }

    void draw() {
        take_status();
        window_.begin_frame();
        const Frame* frame = status_.shown ? &status_.shown->frame : nullptr;
        const ImVec2 size = ImGui::GetIO().DisplaySize;
        const float side = em(18), bar = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
        panel("picture", {side, 0}, {size.x - side, size.y - bar}, colors::canvas, [&] {
            if (frame != nullptr) draw_picture_panel(*frame, presenter_.texture());
        });
        panel("chain", {0, 0}, {side, size.y - bar}, colors::panel, [&] {
            if (draw_chain_panel(chain_, frame != nullptr ? frame->times : std::span<const StageTime>()))
                player_.set_chain(chain_);
            ImGui::PushStyleColor(ImGuiCol_Text, colors::problem);
            ImGui::TextWrapped("%s", status_.problem.c_str());
            ImGui::PopStyleColor();
        });
        panel("transport", {0, size.y - bar}, {size.x, bar}, colors::panel, [&] { draw_transport(frame); });
        window_.end_frame();
        window_.set_title(fmt::format("{}{} - Framelane",
                                      std::filesystem::path(player_.info().name).filename().string(),
                                      status_.paused ? " (paused)" : ""));
    }

    void draw_transport(const Frame* frame) {
        const bool clicked = ImGui::Button(status_.paused ? "Play###play" : "Pause###play", {em(4.5F), 0});
        if (clicked || window_.pressed(GLFW_KEY_SPACE)) player_.set_paused(status_.paused = !status_.paused);
        if (frame == nullptr) return;
        const SourceFrame& source = frame->source();
        std::string place = fmt::format("Frame {}   {:.2f} s   {}x{}   {} found", source.index, source.time,
                                        source.size.width, source.size.height, frame->detections.size());
        if (status_.dropped > 0) place += fmt::format("   {} dropped", status_.dropped);
        ImGui::SameLine();
        ImGui::TextUnformatted(place.c_str());

        const std::string paths = fmt::format("Decoder: {}   Backend: {}   Display: {}",
                                              media::decoder_name(source), backend_name_, presenter_.path());
        ImGui::SameLine(ImGui::GetWindowWidth() - ImGui::CalcTextSize(paths.c_str()).x -
                        ImGui::GetStyle().WindowPadding.x);
        ImGui::TextDisabled("%s", paths.c_str());
    }

    Chain chain_;
    std::string backend_name_;
    Window window_;
    Presenter presenter_;
    Player player_;
    Player::Status status_;
};

}  // namespace

void run_viewer(const media::InputSettings& input, Chain chain, std::optional<PresetWatcher> watcher,
                const Backend& backend, const Log& log, const std::stop_token& stop) {
    Viewer(input, std::move(chain), backend, log).run(watcher, log, stop);
}

}  // namespace framelane::gui
