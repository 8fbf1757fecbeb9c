#include "gui/wall/wall.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "gui/notices.hpp"
#include "gui/probe.hpp"
#include "gui/viewer.hpp"
#include "gui/wall/tile.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

using Clock = std::chrono::steady_clock;

/// What somebody else has changed meanwhile stays, unless the stages themselves differ.
void apply_edits(Chain& chain, const Chain& before, const Chain& after) {
    const auto changes = changes_between(before, after);
    if (!changes || !changes_between(before, chain)) {
        chain = after;
        return;
    }
    for (const ValueChange& change : *changes)
        find_stage(chain, change.stage_id).set(change.param, change.value);
}

ViewerSettings tuning_of(Site& site, const CameraPlan& camera) {
    const auto plan = site.plan();
    const auto spec = std::ranges::find(plan->spec.cameras, camera.name(), &CameraSpec::name);
    if (spec == plan->spec.cameras.end()) throw Error(camera.name() + " is no longer in the site");
    ViewerSettings settings{
        .spec = spec->run, .input = spec->run.input, .chain = camera.chain, .camera = camera.name()};
    settings.input.name = camera.settings.input.name;
    settings.save_to_wall = [&site, name = camera.name(), saved = camera.chain](const Chain& edited) mutable {
        site.tune(name, [&](Chain& chain) { apply_edits(chain, saved, edited); });
        saved = edited;
    };
    return settings;
}

RunContext showing_in(RunContext context, Notices& notices) {
    context.log.warn = notices.log().warn;
    context.yields_to_the_window = true;
    return context;
}

class Wall {
public:
    Wall(SiteSpec spec, std::span<const std::unique_ptr<Backend>> device, const RunContext& context)
        : backend_(*device.front()),
          context_(context),
          title_(fmt::format("{} - Framelane", spec.file.empty() ? "Wall" : spec.file.filename().string())),
          notices_(context.log),
          site_(std::move(spec), SiteRole::watch, device, showing_in(context, notices_)),
          mosaic_(backend_, context.log) {}

    void run() {
        while (!window_.should_close() && !context_.stop.stop_requested()) {
            const bool woken = window_.wait_for_events(0.002);
            const std::vector<CameraView> cameras = site_.cameras();
            const int painted = room_.area() > 0 ? mosaic_.update(cameras, room_) : 0;
            painted_ += painted;
            if (painted == 0 && !woken && Clock::now() < redraw_due_) continue;
            redraw_due_ = Clock::now() + std::chrono::milliseconds(200);
            measure_rate(cameras);
            if (const auto chosen = draw(cameras)) tune(*chosen);
        }
    }

private:
    void measure_rate(std::span<const CameraView> cameras) {
        const double seconds = std::chrono::duration<double>(Clock::now() - measured_at_).count();
        if (seconds < 2) return;
        const auto online = std::ranges::count(cameras, CameraView::State::online, &CameraView::state);
        shown_fps_ =
            std::exchange(painted_, 0) / seconds / static_cast<double>(std::max<ptrdiff_t>(online, 1));
        measured_at_ = Clock::now();
    }

    float draw_bar(std::span<const CameraView> cameras) {
        if (!ImGui::BeginMainMenuBar()) return 0;
        const auto online = std::ranges::count(cameras, CameraView::State::online, &CameraView::state);
        text(fmt::format("{} of {} online", online, counted(std::ssize(cameras), "camera")),
             online == std::ssize(cameras) ? colors::text : colors::problem);
        ImGui::Dummy({em(1), 0});
        ImGui::Checkbox("Detections and shapes", &shows_annotations_);
        ImGui::Dummy({em(1), 0});
        const bool is_refused = !site_.problem().empty();
        text(is_refused ? "The site's last save has a mistake." : "Click a camera to tune it.",
             is_refused ? colors::problem : colors::dim);
        if (is_refused) tooltip(site_.problem());
        const std::string speed = fmt::format("{:.0f} fps shown, by {}    {}", shown_fps_,
                                              mosaic_.presenter().path(), backend_.name());
        ImGui::SetCursorPosX(
            std::max(ImGui::GetCursorPosX(),
                     ImGui::GetWindowWidth() - ImGui::CalcTextSize(speed.c_str()).x - em(0.7F)));
        text(speed, colors::dim);
        const float height = ImGui::GetWindowHeight();
        ImGui::EndMainMenuBar();
        return height;
    }

    /// Returns the camera that was clicked, if one was.
    std::shared_ptr<const CameraPlan> draw(std::span<const CameraView> cameras) {
        notices_.drop_old();
        window_.begin_frame();
        if (window_.pressed() == Chord{GLFW_KEY_Q, GLFW_MOD_CONTROL}) window_.close();
        if (window_.pressed() == Chord{GLFW_KEY_D}) shows_annotations_ ^= true;
        const float top = draw_bar(cameras);
        const ImGuiIO& io = ImGui::GetIO();
        std::shared_ptr<const CameraPlan> chosen;
        fixed_panel("wall", {0, top}, {io.DisplaySize.x, io.DisplaySize.y - top}, colors::canvas, [&] {
            ImGui::PushClipRect({0, top}, io.DisplaySize, false);
            for (size_t i = 0; i < std::min(cameras.size(), mosaic_.tiles().size()); ++i) {
                ImGui::PushID(static_cast<int>(i));
                if (draw_tile(cameras[i], mosaic_.tiles()[i], mosaic_.presenter().texture(), room_,
                              shows_annotations_))
                    chosen = cameras[i].plan;
                ImGui::PopID();
            }
            ImGui::PopClipRect();
            notices_.draw();
        });
        const auto pixels = [&](float length) {
            return std::max(static_cast<int>(length * io.DisplayFramebufferScale.x), 64);
        };
        room_ = {pixels(io.DisplaySize.x), pixels(io.DisplaySize.y - top)};
        window_.end_frame();
        window_.set_title(title_);
        probe::publish(window_);
        return chosen;
    }

    /// Many cameras can be opened only once, so the wall lets go of it meanwhile.
    void tune(const CameraPlan& camera) {
        site_.suspend(camera.name());
        notices_.log().warn_if_fails(
            [&] { run_workspace(window_, tuning_of(site_, camera), backend_, context_.log, context_.stop); });
        if (!window_.should_close()) site_.suspend("");
    }

    const Backend& backend_;
    const RunContext& context_;
    std::string title_;
    Window window_;
    Notices notices_;
    Site site_;
    Mosaic mosaic_;
    Size room_;  // In pixels.
    bool shows_annotations_ = true;
    Clock::time_point redraw_due_, measured_at_ = Clock::now();
    int painted_ = 0;
    double shown_fps_ = 0;  // Of each camera, on average.
};

}  // namespace

void run_wall(SiteSpec spec, std::span<const std::unique_ptr<Backend>> device, const RunContext& context) {
    Wall(std::move(spec), device, context).run();
}

}  // namespace framelane::gui
