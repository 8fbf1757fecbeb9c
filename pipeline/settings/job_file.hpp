// A run as a TOML file. docs/jobs.md describes the format.
#pragma once

#include "pipeline/settings/arguments.hpp"

namespace framelane {

/// Returns the job's run, with `further` overriding it. Throws `Error` that names the file and the line.
RunSpec load_job(const std::filesystem::path& path, const Arguments& further = {});

/// `path` is where the text came from: errors name it, and paths in the text are relative to it.
Arguments parse_job(std::string_view text, const std::filesystem::path& path);

/// Has the options that are not at their defaults. Paths are absolute, so that it can be saved anywhere.
std::string job_text(const RunSpec& spec, Secrets secrets);

}  // namespace framelane
