#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "pipeline/base/file_stamp.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/chain/chain.hpp"

namespace framelane {

inline void warn_of_refused_chain(const Log& log, const std::string& reason) {
    log.warn("keeping the last good chain: " + reason);
}

/// Notices when a preset file is saved. It looks at the file by name, so that it also works with editors
/// that replace the file, and on network file systems.
class PresetWatcher {
public:
    /// `overrides` are applied to every version of the file. Without `allows_code`, one that names code is
    /// bad.
    PresetWatcher(std::filesystem::path path, std::vector<std::string> overrides, bool allows_code = false);

    /// The new chain, once for each save; cheap to call often. A bad save is warned about, once.
    std::optional<Chain> poll(const Log& log);

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    std::vector<std::string> overrides_;
    bool allows_code_;
    FileStamp applied_, seen_;
    std::chrono::steady_clock::time_point next_look_;
};

}  // namespace framelane
