#include "gui/review/review_tools.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/review/marks.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/review/corrections.hpp"

namespace framelane::gui {
namespace {

using review::Person;

int64_t frame_shown(const Session& session) {
    return session.shown()->frame.source().index;
}

const review::Review& review_of(const Session& session) {
    return *session.reviewer()->latest();
}

const Person* tagged(const Session& session, const std::optional<PersonTag>& tag) {
    return tag ? review_of(session).identities.person_of(tag->first, tag->second) : nullptr;
}

Box box_between(Point a, Point b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
}

std::array<Point, 4> corners_of(const Box& box) {
    return {{{box.x, box.y}, {box.right(), box.y}, {box.right(), box.bottom()}, {box.x, box.bottom()}}};
}

Point whole_pixels(Point point) {
    return {std::round(point.x), std::round(point.y)};
}

void toggle_kept(Session& session, const Person& person) {
    if (person.is_uncovered())
        review::hide_again(edits_of_people(session), review_of(session), std::array{&person});
    else
        review::keep_visible(edits_of_people(session), review_of(session), person, frame_shown(session));
}

void toggle_dismissed(Session& session, const review::DetectionAt& stray) {
    if (review_of(session).identities.is_dismissed(stray))
        review::hide_again(edits_of_people(session), review_of(session), stray);
    else
        review::dismiss(edits_of_people(session), stray);
}

void draw_stray_menu(Session& session, const review::DetectionAt& stray) {
    if (ImGui::MenuItem(review_of(session).identities.is_dismissed(stray) ? "Hide again"
                                                                          : "Dismiss: nobody is here"))
        session.attempt([&] { toggle_dismissed(session, stray); });
}

std::string words_for(const Session& session, const Pointed& pointed) {
    if (pointed.stray)
        return review_of(session).identities.is_dismissed(*pointed.stray)
                   ? "Dismissed. Click to hide it again."
                   : "A cover without a track. Click to dismiss it.";
    const Person& person = *pointed.person;
    const char* effect = !session.traits().hides() ? "Right-click to correct it."
                         : person.is_uncovered()   ? "Click to hide it again."
                                                   : "Click to keep it visible, or right-click for more.";
    return fmt::format("{} #{}. {}", person.main().label, person.main().id, effect);
}

}  // namespace

review::Edits& edits_of_people(Session& session) {
    if (session.reviewer()->is_foreign(session.document.edits))
        throw Error("these edits are for another video; the Review tab can take them over");
    return session.document.edits;
}

/// Beyond its ends, a selected box stands where it was last, so that it can be dragged on.
std::optional<Box> ReviewTools::shape_of(const Session& session, Handle handle) const {
    const review::Edits& edits = session.document.edits;
    const SourceFrame& source = session.shown()->frame.source();
    const auto as_shown = [&](const Box& box, const std::optional<Size>& size) {
        return rescaled(box, size.value_or(source.size), source.size);
    };
    if (handle.kind == Handle::Kind::mask && handle.index < edits.masks.size())
        return as_shown(edits.masks[handle.index].box, edits.masks[handle.index].size);
    if (handle.kind != Handle::Kind::drawn || handle.index >= edits.hides.size()) return std::nullopt;
    const review::DrawnBox& drawn = edits.hides[handle.index];
    const std::optional<Box> box =
        drawn.at(handle == selected_ ? std::clamp(source.index, drawn.frames().first, drawn.frames().last)
                                     : source.index);
    return box ? std::optional(as_shown(*box, drawn.size)) : std::nullopt;
}

std::vector<ReviewTools::Handle> ReviewTools::all_handles(const Session& session) {
    std::vector<Handle> handles;
    handles.reserve(session.document.edits.hides.size() + session.document.edits.masks.size());
    for (size_t i = 0; i < session.document.edits.hides.size(); ++i)
        handles.push_back({Handle::Kind::drawn, i});
    for (size_t i = 0; i < session.document.edits.masks.size(); ++i)
        handles.push_back({Handle::Kind::mask, i});
    return handles;
}

ReviewTools::Drag ReviewTools::grab(const Session& session, const Canvas& canvas) const {
    const Point pointer = whole_pixels(canvas.pointer());
    const ImVec2 mouse = ImGui::GetMousePos();
    for (const Handle handle : draws_mask ? std::vector<Handle>{} : all_handles(session)) {
        const std::optional<Box> box = shape_of(session, handle);
        if (!box) continue;
        const std::array corners = corners_of(*box);
        const float reach = std::min(em(0.4F), (canvas.high(*box).x - canvas.low(*box).x) / 3);
        for (size_t i = 0; i < corners.size(); ++i)
            if (const ImVec2 at = canvas.at(corners[i]); std::hypot(at.x - mouse.x, at.y - mouse.y) < reach)
                return {handle, pointer, corners[(i + 2) % corners.size()]};
        if (box->contains(pointer)) return {handle, pointer};
    }
    return {{}, pointer, pointer};
}

Box ReviewTools::dragged_box(const Session& session, Point pointer) const {
    if (drag_->anchor) return box_between(whole_pixels(*drag_->anchor), pointer);
    const Box box = shape_of(session, drag_->held).value_or(Box{});
    return {std::round(box.x + pointer.x - drag_->from.x), std::round(box.y + pointer.y - drag_->from.y),
            std::round(box.width), std::round(box.height)};
}

void ReviewTools::drop(Session& session, const Box& box) {
    const Size size = session.shown()->frame.source().size;
    if (std::min(box.width, box.height) < 2 || intersection(box, box_of(size)).area() == 0) return;
    review::Edits& edits = session.document.edits;
    const int64_t frame = frame_shown(session);
    Handle held = drag_->held;
    if (std::exchange(draws_mask, false) || (held.kind == Handle::Kind::none && !session.is_seekable())) {
        held = {Handle::Kind::mask, edits.masks.size()};
        edits.masks.emplace_back();
    } else if (held.kind == Handle::Kind::none) {
        held = {Handle::Kind::drawn, edits.hides.size()};
        edits.hides.push_back({{{frame, box}}});
    }
    selected_ = held;
    if (held.kind == Handle::Kind::mask) {
        edits.masks.at(held.index) = {box, size};
        return;
    }
    review::DrawnBox& drawn = edits.hides.at(held.index);
    session.reviewer()->stop_following(&drawn);
    const int64_t one_second = std::llround(session.status().info->frame_rate);
    drawn.resize(size);
    drawn.place(frame, box, one_second);
    session.reviewer()->follow(drawn, frame);
}

void ReviewTools::click(Session& session, const Canvas& canvas) {
    selected_ = drag_->held;
    if (selected_.kind != Handle::Kind::none) return;
    if (const std::optional<Pointed> pointed = pointed_at(session, canvas.pointer())) {
        if (pointed->stray)
            toggle_dismissed(session, *pointed->stray);
        else if (!complete_join(session, *pointed->person) && session.traits().hides())
            toggle_kept(session, *pointed->person);
    } else if (session.reviewer()->is_analysing() && !session.status().is_replayed) {
        session.notices.log().note("People can be chosen once the analysis has reached this frame");
    }
}

bool ReviewTools::complete_join(Session& session, const Person& person) {
    const Person* first = tagged(session, std::exchange(joining_, std::nullopt));
    if (first != nullptr) review::join_tracks(edits_of_people(session), review_of(session), *first, person);
    return first != nullptr;
}

void ReviewTools::draw_boxes(const Session& session, const Canvas& canvas) const {
    for (const Handle handle : all_handles(session)) {
        const std::optional<Box> box = shape_of(session, handle);
        if (!box) continue;
        const bool is_mask = handle.kind == Handle::Kind::mask;
        const bool hides = is_mask || session.document.edits.hides[handle.index].at(frame_shown(session));
        const ImU32 color = colors::faded(colors::drawn, hides ? 255 : 150);
        canvas.frame(*box, color, hides ? em(0.11F) : 1);
        if (!hides) canvas.caption(canvas.low(*box), "drag it here to extend it", color);
        if (handle != selected_) continue;
        for (const Point corner : corners_of(*box))
            canvas.list.AddCircleFilled(canvas.at(corner), em(0.22F), color);
    }
}

std::string ReviewTools::instruction(const Session& session) const {
    if (session.shows_original) return "The original";
    if (draws_mask) return "Drag over what is to be hidden throughout. Esc cancels.";
    if (joining_) return "Click the same person's other track, in any frame or in the strip. Esc cancels.";
    if (mute_from)
        return "Muting from " + clock_text(*mute_from, 2) + ". Go to the end and press M. Esc cancels.";
    if (session.reviewer()->is_following()) return "Following the box. Esc stops it.";
    if (session.reviewer()->analysis_task() && !session.status().is_replayed)
        return "A preview, until this frame is analysed";
    return "";
}

bool ReviewTools::edit(Session& session, const Canvas& canvas, bool may_use_mouse) {
    if (!is_active) return false;
    const bool hides = session.traits().hides();
    const bool has_mouse = may_use_mouse && session.reviewer()->can_edit() && !ImGui::GetIO().KeyCtrl;
    if (session.overlays.annotations && hides) {
        draw_covers(session, canvas);
        draw_boxes(session, canvas);
    }
    const std::string_view doubt = session.overlays.annotations ? draw_doubts(session, canvas) : "";

    const Drag under_pointer = grab(session, canvas);
    const bool is_over_box = under_pointer.held.kind != Handle::Kind::none;
    const std::optional<Pointed> pointed =
        has_mouse && ImGui::IsItemHovered() && !drag_ && !is_over_box && !draws_mask
            ? pointed_at(session, canvas.pointer())
            : std::nullopt;
    if (pointed) {
        canvas.frame(pointed->box, colors::accent, em(0.14F));
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    }
    if (has_mouse && ImGui::IsItemClicked(ImGuiMouseButton_Left) && (hides || joining_)) {
        drag_ = under_pointer;
        session.controls.paused |= session.is_seekable();
    }
    if (has_mouse && ImGui::IsItemClicked(ImGuiMouseButton_Right) && (pointed || is_over_box)) {
        selected_ = under_pointer.held;
        in_menu_ = pointed && !pointed->stray ? std::optional(tag_of(*pointed->person)) : std::nullopt;
        stray_in_menu_ = pointed ? pointed->stray : std::nullopt;
        session.controls.paused |= session.is_seekable();
        ImGui::OpenPopup("correct");
    }

    const bool uses_mouse = drag_.has_value();
    if (drag_) {
        drag_->has_moved |= hides && ImGui::IsMouseDragging(ImGuiMouseButton_Left, em(0.25F));
        const Box box = dragged_box(session, whole_pixels(canvas.pointer()));
        if (drag_->has_moved) canvas.frame(box, colors::drawn, em(0.11F));
        if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
            session.attempt([&] { drag_->has_moved ? drop(session, box) : click(session, canvas); });
            drag_.reset();
        }
    }
    std::string words = instruction(session);
    const bool is_hint = words.empty() && pointed;
    if (words.empty()) words = pointed ? words_for(session, *pointed) : doubt;
    if (!words.empty())
        canvas.caption({ImGui::GetWindowPos().x + em(0.5F), ImGui::GetWindowPos().y + em(1.5F)}, words,
                       is_hint ? colors::accent : colors::outline);
    return uses_mouse;
}

void ReviewTools::draw_menu(Session& session) {
    if (!ImGui::BeginPopup("correct")) return;
    if (const Person* person = tagged(session, in_menu_))
        draw_person_menu(session, *person);
    else if (stray_in_menu_)
        draw_stray_menu(session, *stray_in_menu_);
    else if (has_selection(session))
        draw_box_menu(session);
    else
        ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

void ReviewTools::draw_person_menu(Session& session, const Person& person) {
    const int64_t frame = frame_shown(session);
    const bool is_here = review_of(session).identities.box_of(person, frame).has_value();
    session.attempt([&] {
        if (ImGui::MenuItem(person.is_uncovered() ? "Hide again" : "Keep visible", nullptr, false,
                            session.traits().hides() || person.is_dismissed))
            toggle_kept(session, person);
        if (ImGui::MenuItem("Dismiss: nobody is here", nullptr, false, !person.is_uncovered()))
            review::dismiss(edits_of_people(session), review_of(session), person, frame);
        if (ImGui::MenuItem("Split here: from now on it is somebody else", nullptr, false, is_here))
            review::split_track(edits_of_people(session), review_of(session), person, frame);
        if (ImGui::MenuItem("Join with another track...")) joining_ = tag_of(person);
    });
}

void ReviewTools::draw_box_menu(Session& session) {
    if (selected_.kind == Handle::Kind::drawn) {
        review::DrawnBox& drawn = session.document.edits.hides[selected_.index];
        const int64_t frame = frame_shown(session);
        for (const auto& [name, wanted] :
             {std::pair{"Start it here", review::Span{frame, INT64_MAX}}, {"End it here", {-1, frame}}}) {
            if (!ImGui::MenuItem(name, nullptr, false, drawn.frames().contains(frame))) continue;
            session.reviewer()->stop_following(&drawn);
            drawn.trim(wanted);
        }
    }
    if (ImGui::MenuItem("Remove", "Delete")) remove_selection(session);
}

void ReviewTools::remove_selection(Session& session) {
    review::Edits& edits = session.document.edits;
    if (selected_.kind == Handle::Kind::mask)
        edits.masks.erase(edits.masks.begin() + selected_.index);
    else
        edits.hides.erase(edits.hides.begin() + selected_.index);
    selected_ = {};
}

void ReviewTools::toggle_mute(Session& session, bool tone) {
    const SourceFrame& source = session.shown()->frame.source();
    const double now = std::round((source.time + source.lead) * 1000) / 1000;
    if (!mute_from) {
        mute_from = now;
        return;
    }
    const double from = *std::exchange(mute_from, std::nullopt);
    // The last frame has no next one to end a mute at.
    const bool is_last = source.time + 1.5 * source.duration > session.status().info->duration.value_or(1e9);
    const double to = is_last && now >= from ? std::ceil(now + 1) : now;
    if (to != from)
        session.document.edits.mutes.push_back(
            {.seconds = {std::min(from, to), std::max(from, to)}, .tone = tone});
}

void ReviewTools::cancel() {
    draws_mask = false;
    mute_from.reset();
    selected_ = {};
    drag_.reset();
    joining_.reset();
}

}  // namespace framelane::gui
