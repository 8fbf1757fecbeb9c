#include "pipeline/base/names.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "pipeline/base/text.hpp"

namespace framelane {

bool is_same_name(std::string_view a, std::string_view b) {
    const auto plain = [](unsigned char letter) { return letter == ' ' ? '_' : std::tolower(letter); };
    return std::ranges::equal(a, b, {}, plain, plain);
}

Names::Names(std::string_view text) {
    const char* separators = text.find(',') != std::string_view::npos ? "," : " \t\r\n";
    while (!text.empty()) {
        const std::string_view part = text.substr(0, text.find_first_of(separators));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        std::string name(trimmed(part));
        std::ranges::replace_if(name, [](unsigned char letter) { return letter <= ' '; }, '_');
        if (!name.empty()) names_.push_back(std::move(name));
    }
}

std::string Names::text() const {
    return fmt::format("{}", fmt::join(names_, " "));
}

bool Names::admits(std::string_view name) const {
    return names_.empty() ||
           std::ranges::any_of(names_, [&](const std::string& listed) { return is_same_name(listed, name); });
}

}  // namespace framelane
