#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane::gui {

/// The `framelane process` command that gives the same results, quoted for a shell. Secrets are masked.
std::string command_text(const InputSettings& input, const Chain& chain,
                         const std::filesystem::path& edits = {});

}  // namespace framelane::gui
