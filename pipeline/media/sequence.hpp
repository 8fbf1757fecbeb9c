#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace framelane::media {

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
    /// With every other `%` escaped, as libavformat wants it.
    std::string libav_pattern() const;
};

}  // namespace framelane::media
