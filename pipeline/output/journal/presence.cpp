#include "pipeline/output/journal/presence.hpp"

namespace framelane {
namespace {

double seconds_between(ClockTime from, ClockTime to) {
    return std::max(std::chrono::duration<double>(to - from).count(), 0.0);
}

}  // namespace

void Presence::add(const JournalEntry& entry) {
    using Type = SceneEvent::Type;
    if (const auto* stretch = std::get_if<Stretch>(&entry)) {
        last_seen_ = {.type = Type::offline,
                      .frame = stretch->last_frame,
                      .time = stretch->time,
                      .clock = stretch->clock};
        return;
    }
    const auto& event = std::get<SceneEvent>(entry);
    // An event is journaled before its frame is.
    if (!last_seen_ || event.type != Type::offline)
        last_seen_ = {.type = Type::offline, .frame = event.frame, .time = event.time, .clock = event.clock};
    if (event.type == Type::offline || event.type == Type::online) is_offline_ = event.type == Type::offline;
    if (event.type == Type::enter) entered_.push_back(event);
    if (event.type == Type::leave)
        std::erase_if(entered_, [&](const SceneEvent& enter) {
            return enter.track == event.track && enter.stage_id == event.stage_id;
        });
}

std::vector<SceneEvent> Presence::closing_events() const {
    std::vector<SceneEvent> events;
    if (!last_seen_) return events;
    for (const SceneEvent& enter : entered_) {
        SceneEvent& leave = events.emplace_back(*last_seen_);
        leave.type = SceneEvent::Type::leave;
        leave.stage_id = enter.stage_id;
        leave.track = enter.track;
        leave.label = enter.label;
        leave.seconds = std::max(leave.time - enter.time, 0.0);
        leave.is_cut_short = true;
    }
    if (!is_offline_) events.push_back(*last_seen_);
    return events;
}

std::optional<SceneEvent> Presence::online_at(const SourceFrame& frame) const {
    if (!is_offline_ || !last_seen_) return std::nullopt;
    SceneEvent online{SceneEvent::Type::online};
    online.place_at(frame);
    online.seconds = seconds_between(last_seen_->clock.value(), frame.clock.value());
    return online;
}

nlohmann::json Presence::state() const {
    nlohmann::json state{{"offline", is_offline_}, {"entered", entered_}};
    if (last_seen_) state["last_seen"] = *last_seen_;
    return state;
}

void Presence::restore(const nlohmann::json& state) {
    state.at("offline").get_to(is_offline_);
    state.at("entered").get_to(entered_);
    if (state.contains("last_seen")) last_seen_ = state.at("last_seen").get<SceneEvent>();
}

}  // namespace framelane
