#pragma once

#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// The options that say what a run writes.
struct OutputSpec {
    /// An empty name adds no output, so that a script can leave the video out.
    std::vector<std::string> pictures;
    std::vector<std::string> results, events;
    std::optional<std::string> totals, report;
    std::string summary;
    bool overwrite = false;
    SinkValues values;

    /// Includes what each kind of sink declares.
    static void declare(Options<OutputSpec>& options);

    /// Gives each output its settings. Throws `UsageError` for an option that concerns none of them.
    OutputSettings make(std::chrono::milliseconds timeout) const;
};

}  // namespace framelane
