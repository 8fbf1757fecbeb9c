// What the readers and writers of our TOML formats share.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <functional>
#include <span>

namespace framelane {

/// Reads one file, and remembers which line a mistake is to be reported at.
class TomlReader {
public:
    explicit TomlReader(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }

    /// Parses `text` for `take`. Any `UsageError` gets the file's name and the line put before it.
    void read(std::string_view text, const std::function<void(const toml::table&)>& take);
    /// Errors from now on point at this node's line.
    void point_at(const toml::node& node) { line_ = std::max(node.source().begin.line, 1U); }

    // These throw `UsageError`.

    /// Returns the version, from 1 to `newest`. A file without one has the first. `kind` is a plural, such as
    /// "presets".
    int read_version(const toml::table& root, int newest, std::string_view kind);
    void check_keys(const toml::table& table, std::span<const std::string_view> keys);
    std::string text_of(const toml::node& node, std::string_view key);

private:
    std::filesystem::path path_;
    unsigned line_ = 1;
};

/// In quotes and escaped.
std::string toml_string(const std::string& text);

}  // namespace framelane
