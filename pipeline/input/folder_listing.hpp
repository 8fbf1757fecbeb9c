// What a folder stands for, when it is named as an input.
#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/base/log.hpp"

namespace framelane {

/// Whether it is named like a video or a still, and is not hidden.
bool is_taken_from_folder(const std::filesystem::directory_entry& entry);

/// Those files, in the order of their names, with numbers by value. `log` is told what is skipped. Throws
/// `Error` if there is none.
std::vector<std::filesystem::path> list_inputs(const std::filesystem::path& folder, const Log& log);

/// The same, but only the stills.
std::vector<std::filesystem::path> list_stills(const std::filesystem::path& folder, const Log& log);

}  // namespace framelane
