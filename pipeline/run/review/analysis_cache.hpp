#pragma once

#include "kernels/backend.hpp"
#include "pipeline/base/cache_folder.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/review/analysis.hpp"

namespace framelane::review {

/// It changes with all that could change a box: the input, the stages, their files, the device and this
/// program.
std::string analysis_key(const InputSettings& input, const Chain& stages, const Backend& backend);

/// Analyses, a file for each. Those that were used longest ago make room for new ones.
/// A viewer's have portraits, so only the user can read them, and they expire.
class AnalysisCache {
public:
    static constexpr std::chrono::days lifetime{7};

    explicit AnalysisCache(std::filesystem::path folder = cache_folder() / "analyses",
                           uintmax_t most_bytes = 1'000'000'000)
        : folder_(std::move(folder)), most_bytes_(most_bytes) {}

    /// Returns false, and leaves `analysis` empty, if there is none. Throws `Error` if it is damaged.
    bool load(const std::string& key, Analysis& analysis) const;
    /// Throws `Error`.
    void store(const std::string& key, const Analysis& analysis) const;
    void remove(const std::string& key) const { std::filesystem::remove(folder_ / key); }

    /// Deletes those that have gone unused for `lifetime`, and the oldest of those that exceed the size.
    void tidy() const { trim_cache(folder_, {.bytes = most_bytes_, .age = lifetime}); }

private:
    std::filesystem::path folder_;
    uintmax_t most_bytes_;
};

}  // namespace framelane::review
