#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <string>

#include "pipeline/base/json_text.hpp"

namespace framelane::report {

/// Users' text, for an element or an attribute of HTML or SVG.
inline std::string escaped(const std::string& text) {
    std::string safe;
    // Going through JSON replaces bytes that are not UTF-8.
    for (const unsigned char letter : nlohmann::json::parse(json_string(text)).get<std::string>()) {
        const bool is_plain =
            letter >= ' ' && std::string_view("<>&\"'").find(static_cast<char>(letter)) == std::string::npos;
        safe += is_plain ? std::string(1, static_cast<char>(letter))
                         : fmt::format("&#{};", std::max<int>(letter, ' '));
    }
    return safe;
}

/// With commas between its thousands.
inline std::string count_text(int64_t count) {
    return count < 1000 ? fmt::to_string(count)
                        : fmt::format("{},{:03}", count_text(count / 1000), count % 1000);
}

/// In the largest unit that suits it, such as "4.2 s" or "15 min".
inline std::string duration_text(double seconds) {
    const auto in = [&](double unit, std::string_view name) {
        return fmt::format("{:g} {}", std::round(10 * seconds / unit) / 10, name);
    };
    return seconds < 60      ? in(1, "s")
           : seconds < 3600  ? in(60, "min")
           : seconds < 86400 ? in(3600, "h")
                             : in(86400, "d");
}

}  // namespace framelane::report
