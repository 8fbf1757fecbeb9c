#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "pipeline/chain.hpp"

namespace framelane {

/// Notices when a preset file is saved. It looks at the file by name, so that it also works with editors
/// that replace the file, and on network file systems.
class PresetWatcher {
public:
    /// `overrides` are applied to every version of the file.
    PresetWatcher(std::filesystem::path path, std::vector<std::string> overrides);

    /// The new chain, once for each save; cheap to call often. Throws `Error`, once, for a bad save.
    std::optional<Chain> poll();

    const std::filesystem::path& path() const { return path_; }

private:
    using Stamp = std::pair<std::filesystem::file_time_type, uintmax_t>;
    Stamp stamp() const;

    std::filesystem::path path_;
    std::vector<std::string> overrides_;
    Stamp applied_, seen_;
    std::chrono::steady_clock::time_point next_look_;
};

}  // namespace framelane
