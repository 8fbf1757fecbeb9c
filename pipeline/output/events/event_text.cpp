#include "pipeline/output/events/event_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "pipeline/base/csv.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane {
namespace {

constexpr std::array<std::string_view, 18> event_columns{
    "type",    "input",     "stage",     "frame",      "time",    "clock", "track", "label",     "direction",
    "seconds", "occupancy", "cut_short", "local_time", "version", "box",   "clip",  "clip_time", "snapshot"};

/// Only the fields that apply.
Record record_of(const SceneEvent& event, const std::string& input) {
    Record record{{"type", std::string(event.type_name())},
                  {"input", input},
                  {"stage", event.stage_id},
                  {"frame", event.frame},
                  {"time", event.time}};
    if (event.clock) record.push_back({"clock", iso_text(*event.clock)});
    if (event.track) record.insert(record.end(), {{"track", *event.track}, {"label", event.label}});
    if (event.is_forward)
        record.push_back({"direction", std::string(*event.is_forward ? "forward" : "backward")});
    if (event.seconds) record.push_back({"seconds", *event.seconds});
    if (event.occupancy) record.push_back({"occupancy", *event.occupancy});
    if (event.is_cut_short) record.push_back({"cut_short", true});
    if (!event.clip.empty())
        record.insert(record.end(), {{"clip", event.clip}, {"clip_time", event.clip_time}});
    if (!event.snapshot.empty()) record.push_back({"snapshot", event.snapshot});
    record.push_back({"version", int64_t{events_version}});
    return record;
}

std::string box_text(const Box& box,
                     fmt::format_string<std::string, std::string, std::string, std::string> form) {
    using namespace results;
    return fmt::format(form, position_text(box.x), position_text(box.y), length_text(box.width),
                       length_text(box.height));
}

std::string csv_line(std::span<const std::string_view> cells, EventColumns columns) {
    return fmt::format("{}\n", fmt::join(cells.first(static_cast<size_t>(columns)), ","));
}

}  // namespace

std::string event_json(const SceneEvent& event, const std::string& input) {
    std::string json = results::json_object(record_of(event, input));
    if (event.box)
        json.insert(json.size() - 1,
                    box_text(*event.box, R"(,"box":{{"x":{},"y":{},"width":{},"height":{}}})"));
    return json;
}

std::string event_csv_header(EventColumns columns) {
    return csv_line(event_columns, columns);
}

std::string event_csv(const SceneEvent& event, const std::string& input, EventColumns columns) {
    Record record = record_of(event, input);
    if (event.clock)
        record.push_back({"local_time", local_text(local_seconds(*event.clock), spreadsheet_time)});
    if (event.box) record.push_back({"box", box_text(*event.box, "{} {} {} {}")});
    std::array<std::string, event_columns.size()> cells;
    for (const Field& field : record) {
        const auto* text = std::get_if<std::string>(&field.value);
        cells.at(std::ranges::find(event_columns, field.name) - event_columns.begin()) =
            text != nullptr ? csv_text(*text) : results::json_value(field);
    }
    return csv_line(std::vector<std::string_view>(cells.begin(), cells.end()), columns);
}

}  // namespace framelane
