#include <fmt/format.h>

#include "gui/panels/panels.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {
namespace {

void draw_stage_times(std::span<const StageTime> times) {
    double total = 0;
    for (const StageTime& time : times) total += time.milliseconds;
    for (const auto& [id, milliseconds] : times) {
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const float length = ImGui::GetContentRegionAvail().x * static_cast<float>(milliseconds / total);
        ImGui::GetWindowDrawList()->AddRectFilled(corner, {corner.x + length, corner.y + em(1)},
                                                  colors::faded(colors::accent, 36));
        figure(id, milliseconds_text(milliseconds));
    }
    if (times.size() != 1) figure("In all", milliseconds_text(total));
}

}  // namespace

void draw_speed_panel(Workspace& workspace) {
    const Session& session = workspace.session;
    if (session.shown() == nullptr) return text("Nothing is open.", colors::dim);
    const SpeedMeter::Reading& reading = session.speed.reading();
    const auto rate = [](double per_second) { return fmt::format("{:.1f} fps", per_second); };

    heading("Rates");
    figure("Input", rate(session.status().info->frame_rate), "As the input states it.");
    figure("Decoded", rate(reading.decode_rate));
    figure("Displayed", rate(reading.display_rate),
           "A file never loses a frame, so under a slow chain it plays slowly.");
    figure("Window", rate(reading.window_rate),
           "How often the window was drawn. It rests while nothing changes.");
    figure("Latency", fmt::format("{:.1f}, at worst {:.1f} ms", reading.latency, reading.worst_latency),
           "Until a picture is on screen: from your change, from a live frame's arrival, or from when a "
           "file's frame was due.");
    figure("Dropped", fmt::format("{}", session.status().dropped),
           "Live frames that the chain had no time for.");
    figure("Not displayed", fmt::format("{}", session.speed.skipped()),
           "Frames that were processed, but that the window had no time for.");

    heading("Time per stage");
    draw_stage_times(reading.stage_times);

    heading("Paths");
    figure("Backend", session.backend().name(), workspace.device);
    figure("Decoder", decoder_name(session.shown()->frame.source()));
    figure("Display", workspace.picture.path(),
           "With interop the picture stays on the GPU; otherwise it is uploaded.");
}

}  // namespace framelane::gui
