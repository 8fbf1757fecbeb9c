#pragma once

#include "kernels/error.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// An option that concerns none of the outputs.
struct IdleOption : UsageError {
    IdleOption(std::string_view option, const std::string& reason)
        : UsageError(OptionInfo{option}.flag() + " " + reason), name(option) {}

    std::string_view name;
};

/// The options that say what a run writes.
struct OutputSpec {
    /// An empty name adds no output, so that a script can leave one out.
    std::vector<std::string> pictures, results, events;
    std::optional<std::string> totals, report, clips, snapshots;
    std::string summary;
    bool overwrite = false;
    SinkValues values;

    /// Includes what each kind of sink declares.
    static void declare(Options<OutputSpec>& options);

    /// Gives each output its settings. Throws `IdleOption`.
    std::vector<SinkSettings> sinks(std::chrono::milliseconds timeout) const;
    /// Does the same, and throws `UsageError` if they cannot be written from here.
    OutputSettings make(std::chrono::milliseconds timeout) const;
};

}  // namespace framelane
