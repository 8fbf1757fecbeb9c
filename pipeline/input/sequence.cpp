#include "pipeline/input/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "pipeline/base/identity.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

constexpr const char* decimal_digits = "0123456789";

/// The key of the run of digits that begins at `start`, which may be empty.
std::string index_key(const std::string& name, size_t start) {
    const size_t end = std::min(name.find_first_not_of(decimal_digits, start), name.size());
    return fmt::format("{}/{}/{}", name.substr(0, start), name.substr(end), name.substr(start, end - start));
}

std::map<std::string, std::string> index_of(const fs::path& folder) {
    std::map<std::string, std::string> listing;
    std::error_code ignored;
    for (fs::directory_iterator it(folder, ignored); it != fs::directory_iterator(); it.increment(ignored)) {
        const std::string name = it->path().filename();
        for (size_t start = name.find_first_of(decimal_digits); start != std::string::npos;
             start = name.find_first_of(decimal_digits, name.find_first_not_of(decimal_digits, start)))
            listing.emplace(index_key(name, start), name);
    }
    return listing;
}

std::optional<int64_t> number_in(const std::string& name, const SequencePattern& pattern) {
    if (name.size() <= pattern.prefix.size() + pattern.suffix.size()) return std::nullopt;
    int64_t number = -1;
    std::from_chars(name.data() + pattern.prefix.size(), name.data() + name.size() - pattern.suffix.size(),
                    number);
    const bool fits = name == fmt::format("{}{:0{}}{}", pattern.prefix, number, std::max(pattern.digits, 1),
                                          pattern.suffix);
    return number >= 0 && fits ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<SequencePattern> SequencePattern::parse(const fs::path& path) {
    const std::string name = path.filename();
    for (size_t percent = name.find('%'); percent != std::string::npos;
         percent = name.find('%', percent + 1)) {
        const size_t end = name.find_first_not_of(decimal_digits, percent + 1);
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
    return SequenceIndex().existing(*this);
}

int64_t SequencePattern::last() const {
    int64_t last = 0;
    std::error_code ignored;
    for (fs::directory_iterator it(resolved(folder), ignored); it != fs::directory_iterator();
         it.increment(ignored))
        last = std::max(last, number_in(it->path().filename(), *this).value_or(0));
    return last;
}

std::string SequencePattern::libav_pattern() const {
    const auto escaped = [](const std::string& text) {
        std::string result;
        for (const char letter : text) result.append(letter == '%' ? 2 : 1, letter);
        return result;
    };
    return fmt::format("{}%0{}d{}", escaped(folder / prefix), std::max(digits, 1), escaped(suffix));
}

std::vector<int64_t> SequenceIndex::existing(const SequencePattern& pattern) {
    const fs::path folder = resolved(pattern.folder);
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = folders_.try_emplace(folder);
    if (is_new) known->second = index_of(folder);

    // Digits next to the number belong to its run.
    const std::string &prefix = pattern.prefix, &suffix = pattern.suffix;
    const size_t suffix_digits = std::min(suffix.find_first_not_of(decimal_digits), suffix.size());
    const std::string key =
        index_key(prefix + suffix.substr(suffix_digits), prefix.find_last_not_of(decimal_digits) + 1);
    std::vector<int64_t> numbers;
    for (auto it = known->second.lower_bound(key); it != known->second.end() && it->first.starts_with(key);
         ++it) {
        if (const auto number = number_in(it->second, pattern)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

}  // namespace framelane
