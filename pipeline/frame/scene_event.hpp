// What happens at lines and in zones. docs/formats.md explains each type and field.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>
#include "pipeline/frame/box.hpp"
#include "pipeline/frame/source_frame.hpp"

namespace framelane {

struct SceneEvent {
    enum class Type : uint8_t {
        crossing,
        enter,
        leave,
        crowded,
        cleared,
        loitering,
        offline,
        online,
        overloaded,
        recovered,
        frozen,
        unfrozen,
        covered,
        uncovered
    };

    Type type;
    std::optional<int64_t> track;
    std::string label;
    std::optional<bool> is_forward;
    std::optional<double> seconds;
    std::optional<int64_t> occupancy;
    bool is_cut_short = false;  ///< The input ended while the track was still inside.

    // A stage leaves these to its step.
    std::string stage_id;
    int64_t frame = 0;
    double time = 0;
    std::optional<ClockTime> clock;
    std::optional<Box> box;  ///< Of the track, if the frame has it.

    // The writer thread adds these.
    std::string clip, snapshot;  ///< The names of the files that show it.
    double clip_time = 0;        ///< How many seconds into its clip it comes.
    bool is_redacted = false;    ///< Those show the hidden picture.

    std::string_view type_name() const;

    void place_at(const SourceFrame& source) {
        frame = source.index;
        time = source.time;
        clock = source.clock;
    }
};

/// In the order of `SceneEvent::Type`.
constexpr std::array<std::string_view, 14> event_type_names{
    "crossing", "enter",      "leave",     "crowded", "cleared",  "loitering", "offline",
    "online",   "overloaded", "recovered", "frozen",  "unfrozen", "covered",   "uncovered"};

inline std::string_view SceneEvent::type_name() const {
    return event_type_names.at(static_cast<size_t>(type));
}

/// How a line or a zone stands at one frame.
struct CounterState {
    bool is_zone = false;
    int64_t forward = 0, backward = 0;      ///< So far.
    std::map<std::string, int64_t> inside;  ///< By label.
    std::optional<bool> is_crowded;         ///< Known only for a zone with a limit.
    /// What is still to be told if this frame is the last.
    std::vector<SceneEvent> closing_events;
    std::string stage_id;

    int64_t occupancy() const {
        int64_t sum = 0;
        for (const auto& [label, count] : inside) sum += count;
        return sum;
    }
};

inline std::vector<SceneEvent> closing_events_of(std::span<const CounterState> states) {
    std::vector<SceneEvent> events;
    for (const CounterState& state : states)
        events.insert(events.end(), state.closing_events.begin(), state.closing_events.end());
    return events;
}

}  // namespace framelane
