#include "gui/review/edit_list.hpp"

#include <fmt/format.h>

#include <ranges>

#include "gui/panels/waveform.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::gui {

void EditList::add_group(std::string title, const std::vector<Row>& rows) {
    if (rows.empty()) return;
    Row heading{.words = std::move(title), .frame = rows.front().frame, .is_heading = true};
    for (const Row& row : rows) heading.edits.push_back(row.edits.front());
    rows_.push_back(std::move(heading));
    rows_.insert(rows_.end(), rows.begin(), rows.end());
}

void EditList::renew(const Session& session) {
    review_ = session.reviewer()->latest();
    edits_ = session.document.edits;
    rows_.clear();
    const review::Identities& identities = review_->identities;
    const auto clock = [&](int64_t frame) { return clock_text(session.time_of(frame), 1); };

    std::vector<Row> boxes;
    for (size_t i = 0; i < edits_.hides.size(); ++i) {
        const review::Span frames = edits_.hides[i].frames();
        boxes.push_back({clock(frames.first) + " to " + clock(frames.last), {{Kind::hide, i}}, frames.first});
    }
    for (size_t i = 0; i < edits_.masks.size(); ++i)
        boxes.push_back({fmt::format("Mask at {:.0f}, {:.0f}", edits_.masks[i].box.x, edits_.masks[i].box.y),
                         {{Kind::mask, i}}});
    std::vector<Row> mutes;
    for (size_t i = 0; i < edits_.mutes.size(); ++i) {
        const review::Mute& mute = edits_.mutes[i];
        mutes.push_back({fmt::format("{} {} to {}", mute.tone ? "Bleep" : "Mute",
                                     clock_text(mute.seconds.low, 1), clock_text(mute.seconds.high, 1)),
                         {{Kind::mute, i}}});
    }

    // People lie in one array in the order in which they appear, and the rest is listed under null.
    std::map<const review::Person*, std::vector<Row>> people;
    const auto add = [&](const review::Person* person, std::string_view verb, Kind kind, size_t i,
                         int64_t frame) {
        people[person].push_back({fmt::format("{} at {}", verb, clock(frame)), {{kind, i}}, frame});
    };
    const auto person_at = [&](const review::Place& place) {
        const std::vector<const review::Person*> there = identities.people_at(place);
        return there.size() == 1 ? there.front() : nullptr;
    };
    for (size_t i = 0; i < edits_.keeps.size(); ++i)
        add(person_at(edits_.keeps[i]), "Kept", Kind::keep, i, edits_.keeps[i].frame);
    for (size_t i = 0; i < edits_.dismissals.size(); ++i) {
        const auto meant = identities.meant_by(edits_.dismissals[i]);
        add(meant ? identities.person_of(*meant) : nullptr, "Dismissed", Kind::dismissal, i,
            edits_.dismissals[i].frame);
    }
    for (size_t i = 0; i < edits_.splits.size(); ++i)
        add(person_at(edits_.splits[i]), "Split", Kind::split, i, edits_.splits[i].frame);
    for (size_t i = 0; i < edits_.joins.size(); ++i)
        add(person_at(edits_.joins[i][0]), "Joined", Kind::join, i, edits_.joins[i][1].frame);

    add_group("Drawn boxes", boxes);
    add_group("Sound", mutes);
    for (const auto& [person, rows] : people)
        add_group(person != nullptr ? fmt::format("{} #{}", person->main().label, person->main().id)
                                    : "Without a track",
                  rows);
}

void EditList::visit(const Row& row, Session& session, ReviewTools& tools) {
    const auto [kind, index] = row.edits.front();
    if (kind == Kind::mute) {
        play_around(session, session.document.edits.mutes.at(index));
    } else if (kind == Kind::hide) {
        const review::Span frames = session.document.edits.hides.at(index).frames();
        tools.select_drawn_box(index);
        session.go_to(session.position() == frames.first ? frames.last : frames.first);
    } else if (row.frame) {
        session.go_to(*row.frame);
    }
}

void EditList::remove(const Row& row, review::Edits& edits) {
    const auto erase = [](auto& list, size_t index) {
        list.erase(list.begin() + static_cast<ptrdiff_t>(index));
    };
    // The last go first, so that the others keep their places.
    for (const auto& [kind, index] : row.edits | std::views::reverse) {
        switch (kind) {
            case Kind::keep: erase(edits.keeps, index); break;
            case Kind::dismissal: erase(edits.dismissals, index); break;
            case Kind::split: erase(edits.splits, index); break;
            case Kind::join: erase(edits.joins, index); break;
            case Kind::hide: erase(edits.hides, index); break;
            case Kind::mask: erase(edits.masks, index); break;
            case Kind::mute: erase(edits.mutes, index); break;
        }
    }
}

void EditList::draw(Session& session, ReviewTools& tools) {
    if (review_ != session.reviewer()->latest() || edits_ != session.document.edits) renew(session);
    if (rows_.empty()) return text("None yet.", colors::dim);
    const Row* removed = nullptr;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGuiListClipper visible;
    visible.Begin(static_cast<int>(rows_.size()));
    while (visible.Step())
        for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
            const Row& row = rows_[i];
            ImGui::PushID(i);
            const float width = ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight();
            ImGui::AlignTextToFramePadding();
            ImGui::PushStyleColor(ImGuiCol_Text, row.is_heading ? colors::text : colors::dim);
            const std::string words = (row.is_heading ? "" : "   ") + row.words;
            if (ImGui::Selectable(words.c_str(), false, 0, {width - em(0.3F), 0})) visit(row, session, tools);
            ImGui::PopStyleColor();
            ImGui::SameLine(width);
            if (icon_button("remove", Icon::remove,
                            row.is_heading ? "Removes all of these." : "Removes this edit.", false, true))
                removed = &row;
            ImGui::PopID();
        }
    ImGui::PopStyleVar();
    if (removed != nullptr) remove(*removed, session.document.edits);
}

}  // namespace framelane::gui
