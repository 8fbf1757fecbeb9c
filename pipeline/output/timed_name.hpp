// File names with a field such as `{time}`.
#pragma once

#include <cstdint>
#include <string>

namespace framelane {

std::string with_field(std::string name, std::string_view field, const std::string& value);

/// The seconds count from 1970 if `is_clock`, and otherwise from the start of the video.
std::string time_in_name(int64_t seconds, bool is_clock);

}  // namespace framelane
