#pragma once

#include <array>

#include "pipeline/output/journal/entries.hpp"

namespace framelane::report {

/// The figures of a run over time. Its periods grow longer as the run does, so its size has a bound.
class History {
public:
    /// Stays are counted in classes, each of which ends before that many seconds.
    static constexpr std::array<double, 13> dwell_limits{1,   2,   5,   10,   20,   30,  60,
                                                         120, 300, 600, 1800, 3600, 1e18};
    using Dwell = std::array<int64_t, dwell_limits.size()>;

    explicit History(double shortest_period) : period_(shortest_period) {}

    void add(const SourceFrame& frame, std::span<const CounterState> counter_states);
    void add(const SceneEvent& event);

    void add(const Stretch& stretch);

    nlohmann::json state() const;
    void restore(const nlohmann::json& state);

    const Totals& whole() const { return whole_; }
    /// In seconds.
    double period() const { return period_; }
    /// By their numbers. One without any frame is missing.
    const std::map<int64_t, Totals>& periods() const { return periods_; }
    /// When that period begins, in `period_seconds`.
    double start_of(int64_t number) const;
    /// Whether it lies in the second of the two hours that have one name when summer time ends.
    bool is_repeated(int64_t number) const;
    const std::array<Totals, 24>& hours_of_day() const { return hours_; }
    /// By stage.
    const std::map<std::string, Dwell>& dwell() const { return dwell_; }

    bool has_clock = false;
    double first = 0, last = 0;  ///< In `period_seconds`.
    int64_t frames = 0, outages = 0;
    double seconds_offline = 0;

private:
    template <class Item>
    void add_at(double time, const std::optional<ClockTime>& clock, const Item& item);
    bool has_even_periods() const;
    ClockTime clock_at(int64_t number) const;
    int64_t number_at(double seconds) const;
    void lengthen_periods();

    double period_;
    int first_utc_offset_ = 0;
    Totals whole_;
    std::map<int64_t, Totals> periods_;
    std::array<Totals, 24> hours_;
    std::map<std::string, Dwell> dwell_;
};

}  // namespace framelane::report
