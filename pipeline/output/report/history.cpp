#include "pipeline/output/report/history.hpp"

#include <utility>
#include "kernels/error.hpp"

namespace framelane::report {
namespace {

constexpr int64_t most_periods = 72;

constexpr double one_hour = 3600;

}  // namespace

/// Periods of up to an hour go by a clock that summer time does not change, and so are all as long. A longer
/// one just grows or shrinks.
bool History::has_even_periods() const {
    return has_clock && period_ <= one_hour;
}

int64_t History::number_at(double seconds) const {
    return static_cast<int64_t>(std::floor((seconds - period_origin(period_, has_clock)) / period_));
}

ClockTime History::clock_at(int64_t number) const {
    return seconds_after({}, static_cast<double>(number) * period_ - first_utc_offset_);
}

double History::start_of(int64_t number) const {
    if (has_even_periods()) return local_seconds(clock_at(number));
    return period_origin(period_, has_clock) + static_cast<double>(number) * period_;
}

bool History::is_repeated(int64_t number) const {
    return has_even_periods() &&
           utc_offset_at(seconds_after(clock_at(number), -one_hour)) > utc_offset_at(clock_at(number));
}

template <class Item>
void History::add_at(double time, const std::optional<ClockTime>& clock, const Item& item) {
    const double seconds = period_seconds(time, clock);
    whole_.add(item);
    hours_.at((static_cast<int64_t>(std::floor(seconds / one_hour)) % 24 + 24) % 24).add(item);
    const int summer_time = clock && has_even_periods() ? utc_offset_at(*clock) - first_utc_offset_ : 0;
    periods_[number_at(seconds - summer_time)].add(item);
    while (periods_.rbegin()->first - periods_.begin()->first >= most_periods) lengthen_periods();
}

void History::add(const SourceFrame& frame, std::span<const CounterState> counter_states) {
    const double seconds = period_seconds(frame.time, frame.clock);
    if (frames++ == 0) {
        first = seconds;
        if (frame.clock) first_utc_offset_ = utc_offset_at(*frame.clock);
    }
    last = seconds + frame.duration;
    has_clock = frame.clock.has_value();
    add_at(frame.time, frame.clock, counter_states);
}

void History::add(const SceneEvent& event) {
    outages += event.type == SceneEvent::Type::offline ? 1 : 0;
    if (event.type == SceneEvent::Type::online) seconds_offline += event.seconds.value_or(0);
    if (event.stage_id.empty()) return;
    add_at(event.time, event.clock, event);
    if (event.type == SceneEvent::Type::leave)
        ++dwell_[event.stage_id].at(std::ranges::upper_bound(dwell_limits, *event.seconds) -
                                    dwell_limits.begin());
}

void History::add(const Stretch& stretch) {
    SourceFrame frame;
    frame.time = stretch.time;
    frame.duration = stretch.duration;
    frame.clock = stretch.clock;
    for (int64_t number = 0; number < stretch.frames; ++number) add(frame, stretch.counter_states);
}

nlohmann::json History::state() const {
    return {{"first", first},
            {"last", last},
            {"frames", frames},
            {"outages", outages},
            {"seconds_offline", seconds_offline},
            {"period", period_},
            {"utc_offset", first_utc_offset_},
            {"whole", whole_},
            {"periods", periods_},
            {"hours", hours_},
            {"dwell", dwell_}};
}

void History::restore(const nlohmann::json& state) {
    has_clock = true;
    state.at("first").get_to(first);
    state.at("last").get_to(last);
    state.at("frames").get_to(frames);
    state.at("outages").get_to(outages);
    state.at("seconds_offline").get_to(seconds_offline);
    state.at("period").get_to(period_);
    state.at("utc_offset").get_to(first_utc_offset_);
    state.at("whole").get_to(whole_);
    state.at("periods").get_to(periods_);
    state.at("hours").get_to(hours_);
    state.at("dwell").get_to(dwell_);
    if (period_ <= 0 || (frames > 0 && periods_.empty()))
        throw Error("the journal's figures for the report are damaged");
}

/// To the next round length that whole periods fit into.
void History::lengthen_periods() {
    constexpr std::array<double, 10> round_lengths{5,    15,       60,       300,   900,
                                                   3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400};
    const auto* round = std::ranges::find_if(
        round_lengths, [&](double length) { return length > period_ && std::fmod(length, period_) == 0; });
    const double longer = round != round_lengths.end() ? *round : 2 * period_;
    std::vector<std::pair<double, Totals>> by_middle;
    for (auto& [number, totals] : std::exchange(periods_, {}))
        by_middle.emplace_back(
            period_ / 2 +
                (has_clock && longer <= one_hour ? static_cast<double>(number) * period_ : start_of(number)),
            std::move(totals));
    period_ = longer;
    for (const auto& [middle, totals] : by_middle) periods_[number_at(middle)].add(totals);
}

}  // namespace framelane::report
