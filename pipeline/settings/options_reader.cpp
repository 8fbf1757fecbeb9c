#include "pipeline/settings/options_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

/// Fills in each `${NAME}`. `$${` stands for `${` itself.
std::string with_variables(std::string_view text) {
    std::string filled;
    for (size_t at = text.find("${"); at != std::string::npos; at = text.find("${")) {
        filled += text.substr(0, at);
        if (at > 0 && text[at - 1] == '$') {
            filled += '{';
            text.remove_prefix(at + 2);
            continue;
        }
        const size_t end = text.find('}', at);
        if (end == std::string::npos)
            throw UsageError("a ${ is not closed; for those two letters, write $${");
        const std::string name(text.substr(at + 2, end - at - 2));
        if (!std::ranges::all_of(
                name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }))
            throw UsageError("only a variable's name can stand between ${ and }");
        const char* found = std::getenv(name.c_str());
        if (found == nullptr) throw UsageError(fmt::format("the environment variable {} is not set", name));
        filled += found;
        text.remove_prefix(end + 1);
    }
    return filled.append(text);
}

/// A shell would have filled these in, and a folder of such a name is never meant.
void refuse_shell_words(std::string_view path) {
    // A password may well begin with a dollar, but hardly go on with the name of a variable.
    if (const size_t at = path.find(":$"); at != std::string::npos)
        if (const std::string name(path.substr(at + 2, path.find('@', at) - at - 2));
            std::getenv(name.c_str()) != nullptr)
            throw UsageError(fmt::format("write the variable in braces, as ${{{}}}", name));
    if (path.starts_with("~/")) throw UsageError("this file does not know ~; write ${HOME}");
    if (path.size() > 1 && path[0] == '$' && std::isalpha(static_cast<unsigned char>(path[1])) != 0)
        throw UsageError(
            fmt::format("write the variable in braces, as ${{{}}}", path.substr(1, path.find('/') - 1)));
}

}  // namespace

TomlEntries in_written_order(const toml::table& table, bool joins_dots) {
    TomlEntries entries;
    for (const auto& [key, node] : table) {
        if (!joins_dots || !node.is_table())
            entries.emplace_back(key.str(), &node);
        else
            for (const auto& [inner, value] : in_written_order(*node.as_table()))
                entries.emplace_back(fmt::format("{}.{}", key.str(), inner), value);
    }
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
        return a.second->source().begin < b.second->source().begin;
    });
    return entries;
}

std::string quoted_for_job(std::string text) {
    for (size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 3))
        text.insert(at, "$");
    return toml_string(text);
}

std::string bare_or_quoted(const std::string& text) {
    const std::optional<double> number = parse_number(text);
    const bool is_number =
        number && *number != 0 ? std::abs(*number) < 1e15 && fmt::format("{}", *number) == text : text == "0";
    return is_number || text == "true" || text == "false" ? text : quoted_for_job(text);
}

Arguments OptionsReader::read_option(const RunOption& option, const toml::node& node) {
    point_at(node);
    read_value(option, node);
    if (option.name == consent_key) arguments_.clear();
    return std::exchange(arguments_, {});
}

void OptionsReader::read_value(const RunOption& option, const toml::node& node) {
    if (option.type == OptionType::flag) return read_flag(option, node);
    if (option.type == OptionType::table && node.is_table()) {
        for (const auto& [key, value] : in_written_order(*node.as_table(), true)) {
            point_at(*value);
            if (option.name == "set" && std::ranges::count(run_options(), key, &OptionInfo::name) > 0)
                throw UsageError(fmt::format("{} stands within [set]; move it above that line", key));
            add(option, *value, key + "=" + (value->is_array() ? joined(*value) : scalar(*value)));
        }
    } else if (option.repeats && node.is_array()) {
        for (const toml::node& element : *node.as_array()) add(option, element, scalar(element));
    } else if (option.type == OptionType::size && node.is_array()) {
        add(option, node, joined(node, "x"));
    } else if (option.type == OptionType::choice && node.is_boolean()) {
        add(option, node, node.as_boolean()->get() ? "on" : "off");
    } else if (node.is_array() || node.is_table() || node.is_boolean()) {
        throw UsageError(fmt::format(
            "{} takes {}", option.name,
            option.repeats ? "text in quotes, or a list of such" : "a single value, such as text in quotes"));
    } else {
        add(option, node, scalar(node));
    }
}

/// `overlay = false` means `no_overlay = true`.
void OptionsReader::read_flag(const RunOption& option, const toml::node& node) {
    if (!node.is_boolean())
        throw UsageError(fmt::format("{} must be true or false, without quotes", option.name));
    if (node.as_boolean()->get()) return add(option, node, "true");
    const auto opposite =
        std::ranges::find(run_options(), fmt::format("no_{}", option.name), &OptionInfo::name);
    if (opposite != run_options().end()) add(*opposite, node, "true");
}

void OptionsReader::add(const RunOption& option, const toml::node& node, std::string text) {
    if (option.type == OptionType::file) refuse_shell_words(node.value_or(std::string_view()));
    if (text.find('\0') != std::string::npos) throw UsageError("a text may not hold a null character");
    arguments_.push_back(
        {&option, std::move(text), fmt::format("{}:{}", path().string(), node.source().begin.line)});
}

std::string OptionsReader::scalar(const toml::node& node) {
    point_at(node);
    if (node.is_string()) return with_variables(node.as_string()->get());
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
    if (!node.is_value()) throw UsageError("a list or a table cannot stand here");
    std::ostringstream text;
    node.visit([&](const auto& value) { text << value; });
    return text.str();
}

/// Within a name of a list, `_` stands for a space.
std::string OptionsReader::joined(const toml::node& list, std::string_view separator) {
    std::vector<std::string> parts;
    for (const toml::node& element : *list.as_array())
        std::ranges::replace(parts.emplace_back(scalar(element)), ' ', '_');
    return fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace framelane
