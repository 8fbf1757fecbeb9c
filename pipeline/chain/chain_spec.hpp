#pragma once

#include "pipeline/base/option.hpp"
#include "pipeline/chain/chain.hpp"

namespace framelane {

/// The options that say which chain runs.
struct ChainSpec {
    std::optional<std::string> pipeline, preset;
    std::string prepend, append;
    std::vector<std::string> overrides;
    bool watch = false, allows_code = false;

    /// Without a pipeline or a preset, the chain has no stages, and not those of the usual preset.
    bool starts_empty = false;
    /// The job file that these options came from, if any. Its code needs consent, as a preset's does.
    std::filesystem::path job;

    static void declare(Options<ChainSpec>& options);

    /// Returns an empty path if no preset is used. Throws `UsageError` if the name is unknown.
    std::filesystem::path preset_file() const;
    /// Throws `Error`, also if a file names code that is not allowed.
    Chain make() const;
};

}  // namespace framelane
