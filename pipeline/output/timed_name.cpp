#include "pipeline/output/timed_name.hpp"

#include <fmt/format.h>

#include "pipeline/base/clock_time.hpp"

namespace framelane {

std::string with_field(std::string name, std::string_view field, const std::string& value) {
    for (size_t at = name.find(field); at != std::string::npos; at = name.find(field, at))
        name.replace(at, field.size(), value);
    return name;
}

/// Without colons, which many file systems refuse. The zone keeps apart the hour that comes twice in autumn.
std::string time_in_name(int64_t seconds, bool is_clock) {
    if (!is_clock) return fmt::format("{:02}-{:02}-{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    const std::string text = iso_text(ClockTime(std::chrono::seconds(seconds)), false);
    const size_t zone = text.size() - std::string_view("+01:00").size();
    return with_field(text.substr(0, zone), ":", "-") + with_field(text.substr(zone), ":", "");
}

}  // namespace framelane
