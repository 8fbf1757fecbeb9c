#include "pipeline/base/clock_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <ctime>

#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

time_t whole_seconds(ClockTime time) {
    return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

bool is_real_date(const std::tm& fields) {
    using namespace std::chrono;
    return fields.tm_year >= 70 && (year(1900 + fields.tm_year) / (fields.tm_mon + 1) / fields.tm_mday).ok();
}

}  // namespace

std::optional<ClockTime> parse_clock_time(std::string_view text) {
    std::string typed(trimmed(text));
    std::ranges::replace(typed, 'T', ' ');
    std::tm fields{.tm_isdst = -1};
    const char* rest = strptime(typed.c_str(), "%Y-%m-%d %H:%M", &fields);
    if (rest == nullptr || !is_real_date(fields)) return std::nullopt;

    std::optional<double> seconds = 0;
    if (*rest == ':') {
        const std::string_view digits(rest + 1, std::strspn(rest + 1, "0123456789."));
        seconds = parse_number(digits);
        rest = digits.end();
    }
    const bool has_zone = *rest != 0;
    if (has_zone) rest = strptime(rest, "%z", &fields);
    if (rest == nullptr || *rest != 0 || !seconds || *seconds >= 61) return std::nullopt;
    const long offset = fields.tm_gmtoff;
    const std::chrono::seconds minute(has_zone ? timegm(&fields) - offset : std::mktime(&fields));
    return seconds_after(ClockTime(minute), *seconds);
}

int utc_offset_at(ClockTime time) {
    const time_t seconds = whole_seconds(time);
    std::tm fields{};
    localtime_r(&seconds, &fields);
    return static_cast<int>(fields.tm_gmtoff);
}

double local_seconds(ClockTime time) {
    return std::chrono::duration<double>(time.time_since_epoch()).count() + utc_offset_at(time);
}

std::string local_text(double seconds, const char* format) {
    const auto whole = static_cast<time_t>(std::floor(seconds));
    std::tm fields{};
    gmtime_r(&whole, &fields);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

std::string iso_text(ClockTime time, bool with_fraction) {
    const int offset = utc_offset_at(time);
    const auto microseconds = (time - std::chrono::floor<std::chrono::seconds>(time)).count();
    return fmt::format("{}{}{}{:02}:{:02}",
                       local_text(static_cast<double>(whole_seconds(time) + offset), "%FT%T"),
                       with_fraction ? fmt::format(".{:06}", microseconds) : "", offset < 0 ? '-' : '+',
                       std::abs(offset) / 3600, std::abs(offset) / 60 % 60);
}

}  // namespace framelane
