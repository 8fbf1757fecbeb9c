// What a command line, a job file and Python's keywords have in common: options, each with a text.
#pragma once

#include "pipeline/settings/run_spec.hpp"

namespace framelane {

/// Of a job or a site.
constexpr size_t max_settings_bytes = 1 << 20;

struct Argument {
    const RunOption* option;
    std::string text;
    std::string place;  ///< Such as "job.toml:3". It is empty unless the argument is from a file.
};

using Arguments = std::vector<Argument>;

/// Throws `UsageError` that names the option, and its place if it has one.
RunSpec make_spec(const Arguments& arguments);

enum class Secrets : uint8_t { masked, shown };

/// Returns the options that are not at their defaults, in the order of the table.
Arguments arguments_of(const RunSpec& spec, Secrets secrets);

/// Joins them. A later option replaces its earlier values and those of an option that it excludes, but
/// tables such as `set` add up.
Arguments overridden(Arguments earlier, const Arguments& later);

/// Makes their relative paths start from `folder`. Throws as `make_spec` does.
Arguments rebased(Arguments arguments, const std::filesystem::path& folder);

}  // namespace framelane
