#pragma once

#include <string>

namespace framelane {

/// In quotes and escaped. Bytes that are not UTF-8 become the replacement character.
std::string json_string(const std::string& text);

}  // namespace framelane
