// What a journal holds, and its JSON. docs/formats.md describes the file.
#pragma once

#include <istream>
#include <nlohmann/json.hpp>
#include <variant>

#include "pipeline/output/totals.hpp"

namespace framelane {

/// Frames in a row, within one second of the clock, at which every zone held the same.
struct Stretch {
    int64_t frames = 0;
    int64_t last_frame = 0;
    double time = 0, duration = 0;  ///< Of the last frame.
    ClockTime clock;
    std::vector<CounterState> counter_states;
};

using JournalEntry = std::variant<Stretch, SceneEvent>;

/// The first line of a journal is a checkpoint, and each further one an entry.
struct JournalContent {
    nlohmann::json checkpoint = nlohmann::json::object();
    std::vector<JournalEntry> entries;
};

/// These two give a whole line.
std::string checkpoint_line(nlohmann::json checkpoint);
std::string entry_line(const JournalEntry& entry);
/// The entries end before the first line that is not whole. Throws `Error` for a bad checkpoint.
JournalContent read_journal(std::istream& lines);

// Reading throws `nlohmann::json::exception` or `Error`.
void to_json(nlohmann::json& json, const SceneEvent& event);
void from_json(const nlohmann::json& json, SceneEvent& event);
void to_json(nlohmann::json& json, const Totals& totals);
void from_json(const nlohmann::json& json, Totals& totals);

}  // namespace framelane
