// Options as the keys of a TOML table, which is what a job and each camera of a site are.
#pragma once

#include "pipeline/base/toml_file.hpp"
#include "pipeline/settings/arguments.hpp"

namespace framelane {

/// A file cannot consent to its own code, so this key has no effect in one.
constexpr std::string_view consent_key = "allow_code";

using TomlEntries = std::vector<std::pair<std::string, const toml::node*>>;

/// TOML makes a table of each dotted key, which `joins_dots` joins again.
TomlEntries in_written_order(const toml::table& table, bool joins_dots = false);

/// Returns TOML that reads back as that very text, without any variable filled in.
std::string quoted_for_job(std::string text);
/// The same, but without the quotes where reading gives the same text without them.
std::string bare_or_quoted(const std::string& text);

class OptionsReader : public TomlReader {
public:
    using TomlReader::TomlReader;

    /// Call it within `read`. Paths are still as they are written. Throws `UsageError`.
    Arguments read_option(const RunOption& option, const toml::node& node);

private:
    void read_value(const RunOption& option, const toml::node& node);
    void read_flag(const RunOption& option, const toml::node& node);
    void add(const RunOption& option, const toml::node& node, std::string text);
    std::string scalar(const toml::node& node);
    std::string joined(const toml::node& list, std::string_view separator = " ");

    Arguments arguments_;
};

}  // namespace framelane
