#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace framelane {

/// A file name with a number in it, such as `frames/%06d.jpg`.
struct SequencePattern {
    std::filesystem::path folder;
    std::string prefix, suffix;
    int digits = 0;

    /// Nothing unless the last part of the path holds `%d` or `%0Nd`.
    static std::optional<SequencePattern> parse(const std::filesystem::path& path);

    std::filesystem::path file(int64_t number) const;
    /// The numbers whose files exist, in order.
    std::vector<int64_t> existing() const;
    /// The highest of them, or 0. It takes no memory, however many there are.
    int64_t last() const;
    /// With every other `%` escaped, as libavformat wants it.
    std::string libav_pattern() const;
};

/// Lists each folder once, however many patterns are looked up in it, and so does not see later changes. Any
/// thread may use it.
class SequenceIndex {
public:
    /// As `SequencePattern::existing`, also through folders that are still to be made.
    std::vector<int64_t> existing(const SequencePattern& pattern);

private:
    /// Each run of digits in a file's name gives one entry, from "before/after/digits" to that name.
    using Listing = std::map<std::string, std::string>;

    std::mutex mutex_;
    std::map<std::filesystem::path, Listing> folders_;
};

}  // namespace framelane
