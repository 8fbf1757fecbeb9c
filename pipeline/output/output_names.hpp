// Names of outputs that would be taken literally, though the user may well mean something else.
#pragma once

#include <filesystem>
#include <span>

#include "pipeline/base/log.hpp"

namespace framelane {

/// Throws `UsageError` for a URL. Warns of what looks like a pattern or a protocol, and is neither the number
/// of a sequence nor one of the `placeholders` that will be filled in.
void check_output_name(const std::filesystem::path& name, const Log& log,
                       std::span<const std::string_view> placeholders = {});

}  // namespace framelane
