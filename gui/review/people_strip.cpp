#include <fmt/format.h>

#include <utility>

#include "gui/panels/panels.hpp"
#include "gui/review/marks.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

using review::Person;

void draw_card(Workspace& workspace, const Person& person, ImVec2 size) {
    Session& session = workspace.session;
    const review::Analysis& analysis = *session.reviewer()->latest()->analysis;
    const review::Portraits portraits = review::card_of(person, *session.reviewer()->latest()).portraits;
    const auto portrait = portraits.empty() ? nullptr : portraits[portraits.size() / 2];
    const review::Span frames = person.frames();
    if (ImGui::InvisibleButton("card", size))
        session.attempt([&] {
            if (!workspace.review_tools.complete_join(session, person))
                session.go_to(portrait ? portrait->frame : frames.first);
        });
    tooltip(fmt::format("{} #{}, from {} to {}\nClick to go there, or right-click for more.",
                        person.main().label, person.main().id,
                        clock_text(analysis.facts(frames.first).time, 1),
                        clock_text(analysis.facts(frames.last).time, 1)));

    const ImVec2 corner = ImGui::GetItemRectMin();
    const Canvas canvas{{1, 1, corner.x, corner.y}};
    const Box whole{0, 0, size.x, size.y};
    const bool is_here = frames.contains(session.shown()->frame.source().index);
    const ImU32 color = color_of(person);
    canvas.list.AddRectFilled(corner, canvas.high(whole), colors::canvas);
    if (portrait)
        canvas.image(workspace.portraits.texture_of(portrait), whole, is_here ? 255 : 130);
    else
        canvas.list.AddText(snapped(corner.x + em(0.15F), corner.y + em(0.8F)), colors::dim, "brief");
    if (is_here || person.is_uncovered()) canvas.frame(whole, color, em(0.11F));
    const std::string name = person.is_kept        ? "kept"
                             : person.is_dismissed ? "gone"
                                                   : fmt::format("#{}", person.main().id);
    const ImVec2 label{corner.x, corner.y + size.y - em(1)};
    canvas.list.AddRectFilled(
        label, {label.x + ImGui::CalcTextSize(name.c_str()).x + em(0.3F), label.y + em(1)}, color);
    canvas.list.AddText(snapped(label.x + em(0.15F), label.y), colors::on_detection, name.c_str());

    if (!session.reviewer()->can_edit() || !ImGui::BeginPopupContextItem("menu")) return;
    workspace.review_tools.draw_person_menu(session, person);
    ImGui::EndPopup();
}

}  // namespace

void draw_people_strip(Workspace& workspace) {
    const auto latest = workspace.session.reviewer()->latest();
    const std::vector<Person>& people = latest->identities.people();
    if (people.empty())
        return text(latest->track_index.is_final ? "Nobody was found." : "Nobody has been found yet.",
                    colors::dim);
    const float height = ImGui::GetContentRegionAvail().y - ImGui::GetStyle().ScrollbarSize;
    const ImVec2 card =
        snapped(height * review::Portrait::size.width / review::Portrait::size.height, height);
    const float step = card.x + em(0.3F);
    const auto count = static_cast<float>(people.size());
    ImGui::SetNextWindowContentSize({count * step, 0});
    ImGui::BeginChild("cards", {}, false,
                      ImGuiWindowFlags_HorizontalScrollbar | ImGuiWindowFlags_NoScrollWithMouse);

    // It keeps the latest arrival in view, except under the pointer, where a card must stay put.
    const int64_t now = workspace.session.shown()->frame.source().index;
    const auto arrived = std::ranges::upper_bound(
        people, now, {}, [](const Person& one) { return one.tracklets.front().frames.first; });
    const float width = ImGui::GetWindowWidth();
    if (ImGui::IsWindowHovered())
        ImGui::SetScrollX(ImGui::GetScrollX() - 3 * step * ImGui::GetIO().MouseWheel);
    if (std::exchange(workspace.strip_frame, now) != now && !ImGui::IsWindowHovered())
        ImGui::SetScrollX(
            std::max(static_cast<float>(arrived - people.begin()) * step - 0.75F * width, 0.0F));

    const auto first = static_cast<size_t>(ImGui::GetScrollX() / step);
    for (size_t i = first; i < std::min(first + static_cast<size_t>(width / step) + 2, people.size()); ++i) {
        ImGui::PushID(static_cast<int>(i));
        ImGui::SetCursorPos(snapped(static_cast<float>(i) * step, 0));
        draw_card(workspace, people[i], card);
        ImGui::PopID();
    }
    ImGui::EndChild();
}

}  // namespace framelane::gui
