#include "pipeline/output/report/history.hpp"

#include <utility>

namespace framelane::report {
namespace {

constexpr int64_t most_periods = 72;

int64_t number_at(double seconds, double period) {
    return static_cast<int64_t>(std::floor(seconds / period));
}

}  // namespace

template <class Item>
void History::add_at(double seconds, const Item& item) {
    whole_.add(item);
    hours_.at((number_at(seconds, 3600) % 24 + 24) % 24).add(item);
    periods_[number_at(seconds, period_)].add(item);
    while (periods_.rbegin()->first - periods_.begin()->first >= most_periods) lengthen_periods();
}

void History::add(const SourceFrame& frame, std::span<const Gauge> gauges) {
    const double seconds = period_seconds(frame.time, frame.clock);
    if (frames++ == 0) first = seconds;
    last = seconds + frame.duration;
    has_clock = frame.clock.has_value();
    add_at(seconds, gauges);
}

void History::add(const SceneEvent& event) {
    outages += event.type == SceneEvent::Type::offline ? 1 : 0;
    if (event.type == SceneEvent::Type::online) seconds_offline += event.seconds.value_or(0);
    if (event.stage_id.empty()) return;
    add_at(period_seconds(event.time, event.clock), event);
    if (event.type == SceneEvent::Type::leave)
        ++dwell_[event.stage_id].at(std::ranges::upper_bound(dwell_limits, *event.seconds) -
                                    dwell_limits.begin());
}

/// To the next round length that whole periods fit into.
void History::lengthen_periods() {
    constexpr std::array<double, 10> round_lengths{5,    15,       60,       300,   900,
                                                   3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400};
    const auto* round = std::ranges::find_if(
        round_lengths, [&](double length) { return length > period_ && std::fmod(length, period_) == 0; });
    const double longer = round != round_lengths.end() ? *round : 2 * period_;
    for (const auto& [number, totals] : std::exchange(periods_, {}))
        periods_[number_at((static_cast<double>(number) + 0.5) * period_, longer)].add(totals);
    period_ = longer;
}

}  // namespace framelane::report
