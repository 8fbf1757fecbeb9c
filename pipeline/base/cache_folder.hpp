#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace framelane {

struct CacheLimits {
    size_t files = SIZE_MAX;
    uintmax_t bytes = UINTMAX_MAX;
    std::optional<std::chrono::hours> age;
};

/// Deletes the files that were written or touched longest ago, until the rest is within the limits.
void trim_cache(const std::filesystem::path& folder, const CacheLimits& limits);

}  // namespace framelane
