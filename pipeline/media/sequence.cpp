#include "pipeline/media/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace framelane::media {

namespace fs = std::filesystem;

std::optional<SequencePattern> SequencePattern::parse(const fs::path& path) {
    const std::string name = path.filename();
    for (size_t percent = name.find('%'); percent != std::string::npos;
         percent = name.find('%', percent + 1)) {
        const size_t end = name.find_first_not_of("0123456789", percent + 1);
        if (end == std::string::npos || name[end] != 'd' || end - percent > 3) continue;
        SequencePattern pattern{path.parent_path(), name.substr(0, percent), name.substr(end + 1)};
        std::from_chars(&name[percent + 1], &name[end], pattern.digits);
        return pattern;
    }
    return std::nullopt;
}

fs::path SequencePattern::file(int64_t number) const {
    return folder / fmt::format("{}{:0{}}{}", prefix, number, std::max(digits, 1), suffix);
}

std::vector<int64_t> SequencePattern::existing() const {
    std::vector<int64_t> numbers;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with(prefix)) continue;
        int64_t number = -1;
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
        if (number >= 0 && file(number).filename() == name) numbers.push_back(number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::string SequencePattern::libav_pattern() const {
    const auto escaped = [](const std::string& text) {
        std::string result;
        for (const char letter : text) result.append(letter == '%' ? 2 : 1, letter);
        return result;
    };
    return fmt::format("{}%0{}d{}", escaped(folder / prefix), std::max(digits, 1), escaped(suffix));
}

}  // namespace framelane::media
