#include "gui/panels/waveform.hpp"

#include <utility>

#include "gui/probe.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

/// In the times of the frames.
Range stretch_of(const review::Mute& mute, const Session& session) {
    return {mute.seconds.low - session.lead(), mute.seconds.high - session.lead()};
}

/// Over the last item.
void paint_levels(const Soundtrack& soundtrack, const TimeAxis& axis) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    list.AddRectFilled(low, high, colors::canvas);
    const std::vector<float> peaks =
        soundtrack.waveform(axis.seconds, std::max(static_cast<int>(axis.length), 1));
    // Quiet speech is to show too, but mere hiss is not to look loud.
    const float loudest = std::max(std::ranges::max(peaks), 0.05F);
    const float middle = std::round((low.y + high.y) / 2);
    float x = low.x;
    for (const float level : peaks) {
        const float half = std::round(level / loudest * (high.y - middle - 1));
        list.AddRectFilled({x, middle - half}, {x + 1, middle + half + 1}, colors::faded(colors::dim, 200));
        x += 1;
    }
}

void paint_mute(Range seconds, bool tone, const TimeAxis& axis) {
    if (seconds.high <= axis.seconds.low || seconds.low >= axis.seconds.high) return;
    const ImVec2 low = snapped(axis.at(seconds.low), ImGui::GetItemRectMin().y);
    const ImVec2 high = snapped(std::max(axis.at(seconds.high), low.x + 1), ImGui::GetItemRectMax().y);
    const ImU32 color = tone ? colors::outline : colors::wrong;
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, colors::faded(color, 110));
    ImGui::GetWindowDrawList()->AddRect(low, high, color);
}

}  // namespace

float waveform_height(const Session& session) {
    return session.shown() != nullptr && session.soundtrack() != nullptr ? std::round(em(2.7F)) : 0;
}

void play_around(Session& session, const review::Mute& mute) {
    constexpr double context = 0.7;
    const Range seconds = stretch_of(mute, session);
    session.play_once({std::max(seconds.low - context, session.input().start), seconds.high + context});
}

/// It turns a page at a time, since a waveform that moves cannot be aimed at.
void Waveform::move_window(const Session& session, Range whole, double pointed) {
    constexpr double shortest = 1;
    const double now = session.shown()->frame.source().time;
    const double former = length_;
    if (ImGui::IsItemHovered()) length_ *= std::pow(0.7, ImGui::GetIO().MouseWheel);
    if (length_ != former) {
        length_ = std::max(std::min(length_, whole.high - whole.low), shortest);
        start_ = pointed - (pointed - start_) * length_ / std::min(former, whole.high - whole.low);
    }
    if (std::exchange(last_now_, now) != now && !drag_ && (now < start_ || now > start_ + length_))
        start_ = now - length_ / 5;
    start_ = std::max(std::min(start_, whole.high - length_), whole.low);
}

void Waveform::drag(Session& session, const TimeAxis& axis) {
    std::vector<review::Mute>& mutes = session.document.edits.mutes;
    const float x = ImGui::GetMousePos().x;
    const double pointed = axis.time_at(x);
    Drag next{pointed};
    for (size_t i = 0; i < mutes.size(); ++i) {
        const Range seconds = stretch_of(mutes[i], session);
        for (const auto& [end, other] : {std::pair{seconds.low, seconds.high}, {seconds.high, seconds.low}})
            if (end >= axis.seconds.low && end <= axis.seconds.high && std::abs(axis.at(end) - x) < em(0.25F))
                next = {other, i};
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right) && pointed >= seconds.low &&
            pointed <= seconds.high) {
            in_menu_ = i;
            ImGui::OpenPopup("mute");
        }
    }
    if (ImGui::IsItemHovered() && next.mute) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActivated()) drag_ = next;
    if (!drag_) return;

    drag_->has_moved |=
        session.reviewer()->can_edit() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, em(0.25F));
    const Range dragged{std::min(drag_->from, pointed), std::max(drag_->from, pointed)};
    const bool is_old = drag_->mute && *drag_->mute < mutes.size();
    if (drag_->has_moved) paint_mute(dragged, is_old ? mutes[*drag_->mute].tone : bleeps, axis);
    if (ImGui::IsItemActive()) return;

    const auto in_a_player = [&](double time) { return std::round((time + session.lead()) * 1000) / 1000; };
    const Range seconds{in_a_player(dragged.low), in_a_player(dragged.high)};
    if (!drag_->has_moved) {
        session.seek(pointed);
    } else if (seconds.high > seconds.low) {
        review::Mute& mute = is_old ? mutes[*drag_->mute] : mutes.emplace_back(review::Mute{.tone = bleeps});
        mute.seconds = seconds;
        play_around(session, mute);
    }
    drag_.reset();
}

void Waveform::draw_menu(Session& session) {
    std::vector<review::Mute>& mutes = session.document.edits.mutes;
    if (!ImGui::BeginPopup("mute")) return;
    if (in_menu_ < mutes.size() && session.reviewer()->can_edit()) {
        if (ImGui::MenuItem("Hear it")) play_around(session, mutes[in_menu_]);
        ImGui::MenuItem("Bleep", nullptr, &mutes[in_menu_].tone);
        if (ImGui::MenuItem("Remove")) mutes.erase(mutes.begin() + static_cast<ptrdiff_t>(in_menu_));
    } else {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

void Waveform::draw(Session& session, const TimeAxis& whole, float top) {
    const float height = waveform_height(session) - em(0.3F);
    const float margin = ImGui::GetWindowPos().x + ImGui::GetStyle().WindowPadding.x;
    ImGui::SetCursorScreenPos(snapped(margin, top + waveform_height(session) - ImGui::GetFrameHeight()));
    ImGui::AlignTextToFramePadding();
    text("Drag to", colors::dim);
    for (const auto& [name, tone] : {std::pair{"mute", false}, {"bleep", true}}) {
        ImGui::SameLine();
        if (ImGui::RadioButton(name, bleeps == tone)) bleeps = tone;
        probe::name_item({"waveform", name});
    }

    ImGui::SetCursorScreenPos(snapped(whole.left, top + em(0.3F)));
    ImGui::InvisibleButton("waveform", snapped(whole.length, height));
    probe::name_item({"waveform"});
    const auto axis_now = [&] {
        return TimeAxis{{start_, std::min(start_ + length_, whole.seconds.high)}, whole.left, whole.length};
    };
    move_window(session, whole.seconds, axis_now().time_at(ImGui::GetMousePos().x));
    const TimeAxis axis = axis_now();
    paint_levels(*session.soundtrack(), axis);
    for (const auto& [seconds, tone] : review::stretches_of(session.document.edits.mutes, session.lead()))
        paint_mute(seconds, tone, axis);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    if (const double now = session.shown()->frame.source().time;
        now >= axis.seconds.low && now <= axis.seconds.high)
        list.AddLine({axis.at(now), low.y}, {axis.at(now), high.y}, colors::accent);
    if (axis.seconds != whole.seconds) {
        // Which part of the timeline it shows.
        list.AddRectFilled(snapped(whole.at(axis.seconds.low), top + em(0.05F)),
                           snapped(whole.at(axis.seconds.high) + 1, low.y), colors::accent);
        const std::string part = clock_text(axis.seconds.low, 0) + " to " + clock_text(axis.seconds.high, 0);
        list.AddText(snapped(high.x + em(0.8F), high.y - em(1.2F)), colors::dim, part.c_str());
    }
    tooltip(clock_text(axis.time_at(ImGui::GetMousePos().x), 2) + ". The wheel zooms.");
    drag(session, axis);
    draw_menu(session);
}

}  // namespace framelane::gui
