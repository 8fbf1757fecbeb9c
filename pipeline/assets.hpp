#pragma once

#include <filesystem>

namespace framelane {

/// The folder of built-in models and presets and of the sample, found relative to the running program.
std::filesystem::path assets_folder();

}  // namespace framelane
