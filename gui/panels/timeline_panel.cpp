#include <fmt/format.h>

#include "gui/panels/panels.hpp"
#include "gui/panels/timeline_lanes.hpp"
#include "gui/probe.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

void draw_transport(Session& session) {
    const bool is_playing = !session.controls.paused && (!session.status().at_end || session.controls.loop);
    if (icon_button("back", Icon::step_back, "Previous frame (Left)")) session.step(-1);
    ImGui::SameLine(0, em(0.2F));
    if (icon_button("play", is_playing ? Icon::pause : Icon::play, "Play or pause (Space)"))
        session.toggle_pause();
    ImGui::SameLine(0, em(0.2F));
    if (icon_button("forward", Icon::step_forward, "Next frame (Right)")) session.step(1);
}

Range playable_range(const Session& session, double now) {
    const InputSettings& input = session.input();
    const InputInfo& info = *session.status().info;
    double end = std::min(input.end.value_or(1e9), info.duration.value_or(now));
    if (input.frames) end = std::min(end, input.start + static_cast<double>(*input.frames) / info.frame_rate);
    return {input.start, std::max({end, now, input.start + 1e-3})};
}

TimeAxis draw_scrubber(Session& session, double now, Range range, float width) {
    ImGui::InvisibleButton("scrubber", {width, ImGui::GetFrameHeight() + lanes_height(session)});
    const ImVec2 low = ImGui::GetItemRectMin();
    const float radius = em(0.38F), left = low.x + radius, length = width - 2 * radius,
                middle = low.y + ImGui::GetFrameHeight() / 2;
    const TimeAxis axis{range, left, length};
    probe::name_area({"timeline"}, {left, low.y}, {left + length, low.y + ImGui::GetFrameHeight()});
    const double pointed = axis.time_at(ImGui::GetMousePos().x);
    if (ImGui::IsItemActive()) {
        session.is_scrubbing = true;
        now = pointed;
        if (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0) session.seek(pointed);
    }
    tooltip(clock_text(pointed, 1));

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float x = axis.at(now);
    const float half = em(0.14F);
    if (lanes_height(session) > 0) {
        draw_lanes(session, axis, low.y + ImGui::GetFrameHeight());
        list.AddLine({x, middle}, {x, ImGui::GetItemRectMax().y}, colors::accent);
    }
    list.AddRectFilled({left, middle - half}, {left + length, middle + half},
                       ImGui::GetColorU32(ImGuiCol_FrameBgHovered), half);
    list.AddRectFilled({left, middle - half}, {x, middle + half}, ImGui::GetColorU32(ImGuiCol_SliderGrab),
                       half);
    list.AddCircleFilled({x, middle}, radius, session.status().busy ? colors::outline : colors::accent);
    return axis;
}

float volume_width(const Session& session) {
    return session.status().soundtrack ? ImGui::GetFrameHeight() + em(4) + ImGui::GetStyle().ItemSpacing.x
                                       : 0;
}

void draw_volume(Session& session) {
    if (!session.status().soundtrack) return;
    ImGui::SameLine();
    if (icon_button("sound", session.is_silent ? Icon::silence : Icon::sound, "Sound on or off (S)", false,
                    true))
        session.is_silent = !session.is_silent;
    ImGui::SameLine(0, 0);
    // Equal steps of this are heard as about equal.
    auto loudness = static_cast<float>(std::sqrt(session.controls.volume));
    ImGui::SetNextItemWidth(em(4));
    if (ImGui::SliderFloat("##volume", &loudness, 0, 1, "", ImGuiSliderFlags_NoInput)) {
        session.controls.volume = loudness * loudness;
        session.is_silent = false;
    }
    probe::name_item({"volume"});
    tooltip("Volume");
}

void draw_pace(Player::Controls& controls) {
    ImGui::SetNextItemWidth(em(4.3F));
    if (ImGui::BeginCombo("##speed", fmt::format("{}x", controls.speed).c_str())) {
        for (const double speed : {0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0})
            if (ImGui::Selectable(fmt::format("{}x", speed).c_str(), speed == controls.speed))
                controls.speed = speed;
        ImGui::EndCombo();
    }
    tooltip("Speed (Up, Down)");
    ImGui::SameLine();
    if (icon_button("loop", Icon::loop, "Loop (L)", controls.loop)) controls.loop = !controls.loop;
}

}  // namespace

void draw_timeline_panel(Workspace& workspace) {
    Session& session = workspace.session;
    session.is_scrubbing = false;
    ImGui::BeginDisabled(session.shown() == nullptr);
    draw_transport(session);
    ImGui::EndDisabled();
    if (session.shown() == nullptr) return;

    const SourceFrame& source = session.shown()->frame.source();
    const Range range = playable_range(session, source.time);
    const std::string length = session.is_seekable() ? " / " + clock_text(range.high, 2) : "";
    ImGui::SameLine(0, em(0.8F));
    const float left = ImGui::GetCursorPosX();
    text(clock_text(source.time, 2) + length);
    ImGui::SameLine(0, em(0.8F));
    text(fmt::format("frame {}", source.index), colors::dim);
    if (!session.is_seekable()) {
        ImGui::SameLine(0, em(0.8F));
        text(session.status().at_end ? "ended" : session.status().info->live ? "live" : "", colors::accent);
        ImGui::SameLine(ImGui::GetWindowWidth() - volume_width(session) - em(0.6F));
        ImGui::Dummy({});
        return draw_volume(session);
    }

    // As wide as the text ever gets, so that the bar stands still.
    const auto last_frame = static_cast<int64_t>(range.high * session.status().info->frame_rate);
    ImGui::SameLine(left + ImGui::CalcTextSize(fmt::format("{0}{0}frame {1}", length, last_frame).c_str()).x +
                    em(1));
    const TimeAxis axis =
        draw_scrubber(session, source.time, range,
                      std::max(ImGui::GetContentRegionAvail().x - em(6.6F) - volume_width(session), em(2)));
    const float bottom = ImGui::GetItemRectMax().y;
    ImGui::SameLine();
    draw_pace(session.controls);
    draw_volume(session);
    if (waveform_height(session) > 0) workspace.waveform.draw(session, axis, bottom);
    if (!session.reviewer()->is_analysing()) return;
    ImGui::SetCursorPos({left, ImGui::GetWindowHeight() - waveform_height(session) - em(2)});
    const auto& analysed = session.reviewer()->latest()->track_index.frames;
    text("Analysed up to " + clock_text(analysed ? session.time_of(analysed->last) : 0), colors::accent);
}

}  // namespace framelane::gui
