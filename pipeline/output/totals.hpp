// Events and counter states, added up. Totals, reports and the summary all count with this, and so agree.
#pragma once

#include <cmath>
#include "pipeline/frame/scene_event.hpp"

namespace framelane {

struct Counts {
    int64_t forward = 0, backward = 0;
    int64_t entered = 0, left = 0, peak = 0;
    double seconds_inside = 0;  ///< Of those who have left.

    std::optional<double> mean_seconds() const;
    void add(const SceneEvent& event);
    void add(const Counts& other);
};

/// Of one line or zone.
struct StageTotals {
    std::string stage_id;
    bool is_zone = false;
    Counts all;
    std::map<std::string, Counts> by_label;
    int64_t frames = 0, occupancy_sum = 0;
    int64_t crowded = 0, loitering = 0;  ///< How many such events there were.
};

class Totals {
public:
    /// Call it once for each frame, before or after that frame's events.
    void add(std::span<const CounterState> counter_states);
    void add(const SceneEvent& event);
    void add(const StageTotals& part);
    void add(const Totals& other);
    /// The stages and labels stay, with figures of 0.
    void clear();

    /// In the order in which they were met.
    const std::vector<StageTotals>& stages() const { return stages_; }
    /// Null if it has not been met.
    const StageTotals* find(const std::string& stage_id) const;

private:
    StageTotals& totals_of(const std::string& stage_id, bool is_zone);

    std::vector<StageTotals> stages_;
};

/// Where the period with the number 0 begins, in `period_seconds`. The clock's own 0 was a Thursday, and
/// weeks begin on Mondays.
inline double period_origin(double length, bool has_clock) {
    constexpr double day = 86400;
    return has_clock && std::fmod(length, 7 * day) == 0 ? 4 * day : 0;
}

/// Where a frame or event lies among periods: by the local clock if it has one, and otherwise by its time.
inline double period_seconds(double time, const std::optional<ClockTime>& clock) {
    // A frame at a period's very start belongs to that period, however its time was rounded.
    constexpr double rounding = 1e-5;
    return (clock ? local_seconds(*clock) : time) + rounding;
}

}  // namespace framelane
