#include "pipeline/output/journal/entries.hpp"

#include "kernels/error.hpp"

namespace framelane {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, forward, backward, entered, left, peak, seconds_inside)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageTotals, stage_id, is_zone, all, by_label, frames, occupancy_sum,
                                   crowded, loitering)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CounterState, stage_id, is_zone, inside)

namespace {

constexpr int journal_version = 1;

std::string line_of(const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

template <class T>
void read_if_present(const nlohmann::json& json, const char* key, std::optional<T>& value) {
    if (json.contains(key)) value = json.at(key).get<T>();
}

ClockTime clock_in(const nlohmann::json& json) {
    return ClockTime(std::chrono::microseconds(json.at("clock").get<int64_t>()));
}

JournalEntry entry_of(const nlohmann::json& json) {
    if (json.contains("type")) return json.get<SceneEvent>();
    constexpr int64_t most_frames = 100'000;
    Stretch stretch{json.at("frames"), json.at("frame"), json.at("time"), json.at("duration"),
                    clock_in(json)};
    json.at("gauges").get_to(stretch.counter_states);
    if (stretch.frames < 1 || stretch.frames > most_frames) throw Error("it has a wrong number of frames");
    return stretch;
}

}  // namespace

void to_json(nlohmann::json& json, const SceneEvent& event) {
    json = {{"type", event.type_name()},
            {"stage", event.stage_id},
            {"frame", event.frame},
            {"time", event.time},
            {"clock", event.clock.value_or(ClockTime()).time_since_epoch().count()},
            {"label", event.label},
            {"cut_short", event.is_cut_short}};
    if (event.track) json["track"] = *event.track;
    if (event.is_forward) json["forward"] = *event.is_forward;
    if (event.seconds) json["seconds"] = *event.seconds;
    if (event.occupancy) json["occupancy"] = *event.occupancy;
    if (event.box) json["box"] = *event.box;
    if (!event.clip.empty()) json.update({{"clip", event.clip}, {"clip_time", event.clip_time}});
    if (!event.snapshot.empty()) json["snapshot"] = event.snapshot;
    if (event.is_redacted) json["redacted"] = true;
}

void from_json(const nlohmann::json& json, SceneEvent& event) {
    using Type = SceneEvent::Type;
    const auto* name = std::ranges::find(event_type_names, json.at("type").get<std::string>());
    event = {static_cast<Type>(name - event_type_names.begin())};
    json.at("stage").get_to(event.stage_id);
    json.at("frame").get_to(event.frame);
    json.at("time").get_to(event.time);
    json.at("label").get_to(event.label);
    json.at("cut_short").get_to(event.is_cut_short);
    event.clock = clock_in(json);
    read_if_present(json, "track", event.track);
    read_if_present(json, "forward", event.is_forward);
    read_if_present(json, "seconds", event.seconds);
    read_if_present(json, "occupancy", event.occupancy);
    read_if_present(json, "box", event.box);
    event.clip = json.value("clip", "");
    event.clip_time = json.value("clip_time", 0.0);
    event.snapshot = json.value("snapshot", "");
    event.is_redacted = json.value("redacted", false);
    if (name == event_type_names.end() || (event.type == Type::crossing && !event.is_forward) ||
        (event.type == Type::leave && !event.seconds))
        throw Error("it has an event that is not whole");
}

void to_json(nlohmann::json& json, const Totals& totals) {
    json = totals.stages();
}

void from_json(const nlohmann::json& json, Totals& totals) {
    totals = {};
    for (const StageTotals& stage : json.get<std::vector<StageTotals>>()) totals.add(stage);
}

std::string checkpoint_line(nlohmann::json checkpoint) {
    checkpoint["version"] = journal_version;
    return line_of(checkpoint);
}

std::string entry_line(const JournalEntry& entry) {
    if (const auto* event = std::get_if<SceneEvent>(&entry)) return line_of(*event);
    const auto& stretch = std::get<Stretch>(entry);
    return line_of({{"frames", stretch.frames},
                    {"frame", stretch.last_frame},
                    {"time", stretch.time},
                    {"duration", stretch.duration},
                    {"clock", stretch.clock.time_since_epoch().count()},
                    {"gauges", stretch.counter_states}});
}

JournalContent read_journal(std::istream& lines) {
    JournalContent content;
    std::string line;
    if (!std::getline(lines, line)) return content;
    content.checkpoint = nlohmann::json::parse(line, nullptr, false);
    if (!content.checkpoint.contains("version")) throw Error("it is damaged");
    if (content.checkpoint.at("version") != journal_version) throw Error("it is of a later release");
    try {
        while (std::getline(lines, line)) content.entries.push_back(entry_of(nlohmann::json::parse(line)));
    } catch (const std::exception&) {
        return content;  // A kill or a power cut came in the middle of that line.
    }
    return content;
}

}  // namespace framelane
