#include "pipeline/base/toml_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {

namespace {

/// For the mistakes that people make most, of which the parser's own words say little.
std::string hint_for(std::string_view text, size_t line_number) {
    for (size_t line = 1; line < line_number; ++line) text.remove_prefix(text.find('\n') + 1);
    const std::string_view line = trimmed(text.substr(0, text.find('\n')));
    for (const char* quote : {"“", "”", "‘", "’"})
        if (line.find(quote) != std::string::npos) return "; write straight quotes, not curly ones";
    if (std::ranges::count(line, '"') % 2 != 0) return "; a quote is not closed";
    if (line.find_first_of("\"'") != std::string::npos) return "";
    if (line.starts_with('['))
        return line.substr(0, line.find(']')).find(' ') != std::string::npos
                   ? "; put a name with spaces in quotes"
                   : "";
    const std::string_view value = trimmed(line.substr(line.find('=') + 1));
    return line.find('=') != std::string::npos && value.find_first_of("[{") != 0 && !value.empty() &&
                   !parse_number(value) && value != "true" && value != "false"
               ? "; put text in quotes"
               : "";
}

}  // namespace

void TomlReader::read(std::string_view text, const std::function<void(const toml::table&)>& take) {
    // toml++ limits how deep values nest, but a key of very many parts would overflow its stack.
    constexpr int most_dots = 10'000;
    for (int dots = 0; const char letter : text) {
        if (letter == '\n') dots = 0;
        if (letter == '.') ++dots;
        if (dots > most_dots)
            throw UsageError(
                fmt::format("{}: a line has more than the limit of {} dots", path_.string(), most_dots));
    }
    try {
        take(toml::parse(text));
    } catch (const toml::parse_error& error) {
        const size_t line = error.source().begin.line;
        throw UsageError(
            fmt::format("{}:{}: {}{}", path_.string(), line, error.description(), hint_for(text, line)));
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}:{}: {}", path_.string(), line_, error.what()));
    }
}

int TomlReader::read_version(const toml::table& root, int newest, std::string_view kind) {
    const toml::node* stated = root.get("version");
    if (stated == nullptr) return 1;
    for (int version = 1; version <= newest; ++version)
        if (stated->value<double>() == version) return version;
    point_at(*stated);
    if (!stated->is_number()) throw UsageError("the version must be a number, without quotes");
    throw UsageError(fmt::format("this program reads {} {} version {}; a newer one may read this", kind,
                                 newest == 1 ? "of" : "up to", newest));
}

void TomlReader::check_keys(const toml::table& table, std::span<const std::string_view> keys) {
    for (const auto& [key, node] : table) {
        point_at(node);
        if (std::ranges::find(keys, key.str()) == keys.end())
            throw UsageError(unknown_name("key", key.str(), keys));
    }
}

std::string TomlReader::text_of(const toml::node& node, std::string_view key) {
    point_at(node);
    if (!node.is_string()) throw UsageError(fmt::format("{} must be text in quotes", key));
    return node.as_string()->get();
}

std::string toml_string(const std::string& text) {
    std::ostringstream quoted;
    quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
    return quoted.str();
}

}  // namespace framelane
