#pragma once

#include "pipeline/settings/run_spec.hpp"

namespace framelane {

/// Returns the `framelane process` command for the run, quoted for a shell. Secrets are masked.
std::string command_text(const RunSpec& spec);

}  // namespace framelane
