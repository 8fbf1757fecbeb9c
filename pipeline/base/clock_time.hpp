// The time of day and the date, as against the seconds of a video.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace framelane {

using ClockTime = std::chrono::sys_time<std::chrono::microseconds>;

inline ClockTime clock_now() {
    return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

inline ClockTime seconds_after(ClockTime time, double seconds) {
    return time + std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(seconds));
}

/// ISO 8601, in the local time zone unless it names one. The seconds may be left out.
std::optional<ClockTime> parse_clock_time(std::string_view text);

/// How many seconds the local time zone is ahead of UTC at that time.
int utc_offset_at(ClockTime time);

/// Seconds since 1970 as a local clock counts them, so that every local day is 86,400 of them.
double local_seconds(ClockTime time);
/// Of `local_seconds`. The format is that of `strftime`.
std::string local_text(double seconds, const char* format);

/// ISO 8601 in the local time zone, such as 2026-03-01T08:15:00+01:00.
std::string iso_text(ClockTime time, bool with_fraction = true);

}  // namespace framelane
