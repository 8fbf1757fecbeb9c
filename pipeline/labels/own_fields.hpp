// What users' own detectors add to a box. We pass it on, and never look into it.
#pragma once

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>

namespace framelane::labels {

/// For `Detection::own_fields`: the members of `detection` that are not ours.
inline std::string own_fields_in(const nlohmann::json& detection) {
    constexpr std::array ours{"x", "y", "width", "height", "score", "label", "track", "interpolated", "kept"};
    nlohmann::json own = nlohmann::json::object();
    for (const auto& [name, value] : detection.items())
        if (std::ranges::count(ours, name) == 0) own[name] = value;
    if (own.empty()) return "";
    const std::string text = own.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return text.substr(1, text.size() - 2);
}

/// A cell is a number only if that loses nothing, so that a plate such as 007 or 12E3 stays text.
inline nlohmann::json value_of_cell(const std::string& cell) {
    const nlohmann::json number = nlohmann::json::parse(cell, nullptr, false);
    const bool is_plain = cell.find_first_not_of("-.0123456789") == std::string::npos && cell.size() <= 18;
    return number.is_number() && (is_plain || number.dump() == cell) ? number : nlohmann::json(cell);
}

}  // namespace framelane::labels
