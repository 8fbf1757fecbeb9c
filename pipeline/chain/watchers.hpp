// Following the files that a chain comes from. Each `poll` is cheap, and warns of a bad save once.
#pragma once

#include <map>

#include "pipeline/base/file_watch.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/chain/chain_spec.hpp"

namespace framelane {

inline void warn_of_refused_chain(const Log& log, const std::string& reason) {
    log.warn("keeping the last good chain: " + reason);
}

class PresetWatcher {
public:
    /// `spec` has a preset. Its other options apply to every version of that.
    explicit PresetWatcher(ChainSpec spec) : spec_(std::move(spec)), file_(spec_.preset_file()) {}

    /// Returns the new chain, once for each save.
    std::optional<Chain> poll(const Log& log);

    const std::filesystem::path& path() const { return file_.path(); }

private:
    ChainSpec spec_;
    FileWatch file_;
};

struct SavedCode {
    std::string file;
    const StageType* version;

    /// Gives this version to every stage that runs the file.
    void apply_to(Chain& chain) const;
};

class CodeWatcher {
public:
    /// Returns the files whose code is not what the chain has, once for each save.
    std::vector<SavedCode> poll(const Chain& chain, const Log& log);

private:
    std::map<std::string, FileWatch> files_;
};

}  // namespace framelane
