// Events as their formats write them. docs/formats.md describes those.
#pragma once

#include "pipeline/frame/scene_event.hpp"

namespace framelane {

/// Of events and of totals.
constexpr int events_version = 1;
/// How many may wait for a receiver. They take about 25 MB.
constexpr size_t most_waiting_events = 100'000;
/// A spreadsheet takes this for a date and a time, which it does not do with a time zone.
constexpr const char* spreadsheet_time = "%FT%T";

/// Without a line end.
std::string event_json(const SceneEvent& event, const std::string& input);

/// A run without clips or snapshots has no use for the last four.
enum class EventColumns : uint8_t { plain = 14, with_evidence = 18 };

std::string event_csv_header(EventColumns columns);
std::string event_csv(const SceneEvent& event, const std::string& input, EventColumns columns);

}  // namespace framelane
