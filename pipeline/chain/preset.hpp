// Chains as TOML files. docs/formats.md describes the format.
#pragma once

#include <filesystem>

#include "pipeline/chain/chain.hpp"

namespace framelane {

constexpr int preset_version = 1;

std::vector<std::string> built_in_presets();

/// Whether it cannot be the name of a built-in preset.
inline bool names_a_path(const std::filesystem::path& preset) {
    return preset.has_extension() || preset.has_parent_path();
}

/// The file behind a built-in name or a path. Throws `UsageError` with the nearest name.
std::filesystem::path find_preset(const std::string& name_or_path);

bool is_built_in(const std::filesystem::path& preset);

/// Throws `Error` that names the file, and the line where there is one.
Chain load_preset(const std::filesystem::path& path);

/// `path` is where the text came from: errors name it, and paths in the text are relative to it.
Chain parse_preset(std::string_view text, const std::filesystem::path& path);

/// Throws `UsageError` if the chain, which is from that preset or job file, names code, other than the
/// examples.
void refuse_code(const Chain& chain, const std::filesystem::path& preset);

/// Has every value, so that it outlives a change of defaults. Paths are written relative to `path`.
std::string preset_text(const Chain& chain, const std::filesystem::path& path);

/// Replaces the file in one step, so that a failure leaves the old one. Throws `Error`.
void save_preset(const Chain& chain, const std::filesystem::path& path);

}  // namespace framelane
