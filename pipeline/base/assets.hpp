#pragma once

#include <filesystem>
#include <span>

namespace framelane {

/// The running program. A guest sets it at the start, to the program that was installed with it.
std::filesystem::path& program_file();

/// The folder of built-in models and presets and of the sample, found relative to the program.
std::filesystem::path assets_folder();

/// For what is none of the `known_names`. Throws `UsageError` if it looks like a mistyped name, and no path.
std::filesystem::path users_file(std::string_view kind, const std::string& name_or_path,
                                 std::span<const std::string_view> known_names);

/// The file of a built-in model, whose name lacks `extension`, or else as `users_file`.
std::filesystem::path find_model(const std::string& name_or_path, std::span<const std::string_view> built_in,
                                 std::string_view extension);

/// Whatever its extension. Empty if no built-in model has that name.
std::filesystem::path built_in_model_file(const std::string& name);

}  // namespace framelane
