// A run as a value: all that the user has asked for, whether by a command line, a job file or Python.
#pragma once

#include "pipeline/chain/chain_spec.hpp"
#include "pipeline/settings/hardware.hpp"
#include "pipeline/settings/output_spec.hpp"

namespace framelane {

struct RunSpec {
    std::vector<std::string> inputs;
    InputSettings input;  ///< How each of them is read.
    ChainSpec chain;
    OutputSpec output;
    HardwareSpec hardware;
    std::string edits;
    bool no_edits = false, offline = false, quiet = false;
    int jobs = 0;
    bool resume = false, refresh = false, dry_run = false;

    static void declare(Options<RunSpec>& options);
    bool operator==(const RunSpec& other) const;

    /// Throws as `OutputSpec::make` does.
    OutputSettings make_outputs() const { return output.make(input.timeout); }
    std::unique_ptr<Backend> open_backend(const Log& log) const {
        return hardware.open(log, input.decoder == DecoderChoice::nvdec);
    }
};

using RunOption = Option<RunSpec>;

/// The one table. Its first row is `input`, which the command line takes without a flag.
inline const Options<RunSpec>& run_options() {
    return Options<RunSpec>::declared();
}

/// Throws `UsageError` with the nearest name.
const RunOption& find_run_option(std::string_view name);

}  // namespace framelane
