#include "gui/review/gallery.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/probe.hpp"
#include "gui/review/marks.hpp"
#include "gui/review/review_tools.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {
namespace {

using review::Card;
using review::CardOrder;
using review::Verdict;

/// Over the last item.
void paint_card(const Card& card, bool is_selected, const Session& session, PortraitTextures& textures) {
    const review::Person& person = *card.person;
    const ImVec2 corner = ImGui::GetItemRectMin();
    const ImVec2 size = ImGui::GetItemRectSize();
    const Canvas canvas{{1, 1, corner.x, corner.y}};
    const float label = std::round(em(1.15F));
    const double width = size.x / Card::most_portraits;
    canvas.list.AddRectFilled(corner, ImGui::GetItemRectMax(), colors::panel);
    for (size_t i = 0; i < card.portraits.size(); ++i)
        canvas.image(textures.texture_of(card.portraits[i]),
                     {width * static_cast<double>(i), 0, width, size.y - label},
                     person.is_dismissed ? 90 : 255);
    if (card.portraits.empty())
        canvas.list.AddText(snapped(corner.x + em(0.3F), corner.y + em(1)), colors::dim,
                            "Too short for a picture");

    const bool is_filled = is_selected || person.is_kept;
    const ImVec2 foot{corner.x, corner.y + size.y - label};
    if (is_filled)
        canvas.list.AddRectFilled(foot, ImGui::GetItemRectMax(), is_selected ? colors::accent : colors::kept);
    const double start = session.time_of(person.frames().first);
    const std::string words = fmt::format("{}  {:.1f} s  {}", clock_text(start, 0),
                                          session.time_of(person.frames().last + 1) - start,
                                          person.is_dismissed ? "dismissed"
                                          : person.is_kept    ? "kept"
                                                              : fmt::format("#{}", person.main().id));
    canvas.list.AddText(snapped(foot.x + em(0.3F), foot.y + em(0.05F)),
                        is_filled ? colors::on_detection : colors::dim, words.c_str());
    if (is_filled || ImGui::IsItemHovered())
        canvas.frame({0, 0, size.x, size.y},
                     is_selected      ? colors::accent
                     : person.is_kept ? colors::kept
                                      : colors::dim,
                     em(0.14F));
}

}  // namespace

bool Gallery::can_show(const Session& session) {
    return session.is_reviewable() && session.reviewer()->analysis_task();
}

void Gallery::renew(const Session& session) {
    const auto former = std::exchange(review_, session.reviewer()->latest());
    if (!former || former->analysis != review_->analysis) {
        selected_.clear();
        examples_.clear();
        order_ = CardOrder::time;
    }
    cards_ = review::cards_of(*review_, session.traits());
    review::sort_cards(cards_, order_, examples_);
}

std::vector<Card> Gallery::selection() const {
    std::vector<Card> chosen;
    std::ranges::copy_if(cards_, std::back_inserter(chosen),
                         [&](const Card& card) { return selected_.contains(tag_of(*card.person)); });
    return chosen;
}

void Gallery::select_all() {
    for (const Card& card : cards_) selected_.insert(tag_of(*card.person));
}

void Gallery::escape() {
    is_open = has_selection();
    selected_.clear();
}

/// The examples stay until the next time, so that no card moves while the user works through them.
void Gallery::sort_by(CardOrder order) {
    examples_.clear();
    for (const Card& card : cards_)
        if (has_selection() ? selected_.contains(tag_of(*card.person)) : card.person->is_kept)
            examples_.insert(examples_.end(), card.portraits.begin(), card.portraits.end());
    order_ = order;
    review::sort_cards(cards_, order_, examples_);
    scrolls_to_top_ = true;
    last_clicked_.reset();
}

void Gallery::judge(Session& session, Verdict verdict) {
    const int unclear = review::judge(edits_of_people(session), *review_, selection(), verdict);
    selected_.clear();
    if (unclear > 0)
        session.notices.log().warn(counted(unclear, "track") +
                                   " cannot be told from others, and so stayed hidden");
}

void Gallery::draw_bar(Session& session) {
    const auto button = [](const char* label, const char* id, bool is_possible, std::string_view help) {
        ImGui::BeginDisabled(!is_possible);
        const bool is_clicked = ImGui::Button(label);
        ImGui::EndDisabled();
        probe::name_item({"gallery", id});
        tooltip(help);
        ImGui::SameLine();
        return is_clicked;
    };
    if (button("Back (T)", "back", true, "")) is_open = false;
    ImGui::Dummy({em(0.6F), 0});
    const bool has_example =
        has_selection() || std::ranges::any_of(cards_, [](const Card& card) { return card.person->is_kept; });
    constexpr std::array orders{
        std::tuple{"Time", CardOrder::time, "In the order in which they appear."},
        std::tuple{"Likeness", CardOrder::likeness,
                   "The likest to those that are selected, or else kept, come first. It goes by colours, so "
                   "look at each."},
        std::tuple{"Score", CardOrder::score, "The weakest come first, which are often no person."},
        std::tuple{"Size", CardOrder::size, "The largest come first."}};
    for (const auto& [name, order, help] : orders) {
        ImGui::SameLine();
        if (ImGui::RadioButton(name, order_ == order)) {
            if (order == CardOrder::likeness && !has_example)
                session.notices.log().note("First click a track, to say whom the others are to be like");
            else
                sort_by(order);
        }
        probe::name_item({"gallery", name});
        tooltip(help);
    }
    ImGui::SameLine(0, em(1.4F));
    const bool can_judge = has_selection() && session.reviewer()->can_edit();
    session.attempt([&] {
        if (button("Keep visible (K)", "keep", can_judge && session.traits().hides(), ""))
            judge(session, Verdict::keep);
        if (button("Dismiss (Delete)", "dismiss", can_judge,
                   "They are no people. Their covers go, and they are not counted."))
            judge(session, Verdict::dismiss);
        if (button("Hide again", "hide", can_judge, "Takes back their keeps and dismissals."))
            judge(session, Verdict::hide);
    });
    text(has_selection()
             ? fmt::format("{} of {} selected", selected_.size(), cards_.size())
             : counted(std::ssize(cards_), "track") + ". Click to select, and Shift+click for a range.",
         colors::dim);
}

void Gallery::take_click(Session& session, size_t index, size_t portrait) {
    const Card& card = cards_[index];
    const PersonTag tag = tag_of(*card.person);
    const auto is_last_clicked = [&](const Card& other) { return tag_of(*other.person) == last_clicked_; };
    const size_t last = std::ranges::find_if(cards_, is_last_clicked) - cards_.begin();
    if (ImGui::GetIO().KeyShift) {
        const size_t from = last < cards_.size() ? last : 0;
        for (size_t i = std::min(from, index); i <= std::max(from, index); ++i)
            selected_.insert(tag_of(*cards_[i].person));
    } else if (selected_.erase(tag) == 0) {
        selected_.insert(tag);
    }
    last_clicked_ = tag;
    if (!ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) return;
    session.go_to(portrait < card.portraits.size() ? card.portraits[portrait]->frame
                                                   : card.person->frames().first);
    is_open = false;
}

void Gallery::draw_cards(Session& session, PortraitTextures& textures) {
    if (std::exchange(scrolls_to_top_, false)) ImGui::SetScrollY(0);
    const float gap = std::round(em(0.5F));
    const float room = ImGui::GetContentRegionAvail().x + gap;
    const int columns = std::max(static_cast<int>(room / (em(11.5F) + gap)), 1);
    const float portrait_width =
        std::floor((room / static_cast<float>(columns) - gap) / Card::most_portraits);
    const ImVec2 size{
        portrait_width * Card::most_portraits,
        std::round(portrait_width * review::Portrait::size.height / review::Portrait::size.width +
                   em(1.15F))};
    const int count = static_cast<int>(cards_.size());
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    ImGuiListClipper rows;
    rows.Begin(ceil_div(count, columns), size.y + gap);
    while (rows.Step())
        for (int i = rows.DisplayStart * columns; i < std::min(rows.DisplayEnd * columns, count); ++i) {
            if (i % columns != 0) ImGui::SameLine();
            ImGui::PushID(i);
            ImGui::InvisibleButton("card", size);
            ImGui::PopID();
            probe::name_item({"gallery", "card", std::to_string(i)});
            if (ImGui::IsItemClicked(ImGuiMouseButton_Left))
                take_click(session, i,
                           static_cast<size_t>((ImGui::GetMousePos().x - ImGui::GetItemRectMin().x) /
                                               portrait_width));
            paint_card(cards_[i], selected_.contains(tag_of(*cards_[i].person)), session, textures);
        }
    ImGui::PopStyleVar();
}

void Gallery::draw(Session& session, PortraitTextures& textures) {
    if (review_ != session.reviewer()->latest()) renew(session);
    draw_bar(session);
    ImGui::BeginChild("cards", {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar);
    draw_cards(session, textures);
    session.notices.draw();
    ImGui::EndChild();
}

}  // namespace framelane::gui
