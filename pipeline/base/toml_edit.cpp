#include "pipeline/base/toml_edit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <sstream>

#include "kernels/error.hpp"
#include "pipeline/base/toml_file.hpp"

namespace framelane {
namespace {

using Leaves = std::map<TomlPath, const toml::node*>;
/// What a text says, however it is laid out.
using Meaning = std::map<TomlPath, std::string>;

void collect_leaves(const toml::node& node, TomlPath path, Leaves& leaves) {
    if (!node.is_table()) {
        leaves[std::move(path)] = &node;
        return;
    }
    path.emplace_back();
    for (const auto& [key, inner] : *node.as_table()) {
        path.back() = key.str();
        collect_leaves(inner, path, leaves);
    }
}

Leaves leaves_of(const toml::node& node, const TomlPath& path) {
    Leaves leaves;
    collect_leaves(node, path, leaves);
    return leaves;
}

Meaning meaning_of(const toml::node& node, const TomlPath& path = {}) {
    Meaning meaning;
    for (const auto& [keys, leaf] : leaves_of(node, path)) {
        std::ostringstream text;
        leaf->visit([&](const auto& value) { text << value; });
        meaning[keys] = text.str();
    }
    return meaning;
}

const toml::node* node_at(const toml::table& root, std::span<const std::string> path) {
    const toml::node* node = &root;
    for (const std::string& key : path)
        node = node != nullptr && node->is_table() ? node->as_table()->get(key) : nullptr;
    return node;
}

std::string dotted_key(std::span<const std::string> path) {
    std::vector<std::string> keys;
    for (const std::string& key : path) {
        const auto is_bare = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
        keys.push_back(!key.empty() && std::ranges::all_of(key, is_bare) ? key : toml_string(key));
    }
    return fmt::format("{}", fmt::join(keys, "."));
}

class TomlEdit {
public:
    /// The text is to lose whatever stands at `path`.
    TomlEdit(std::string& text, const TomlPath& path)
        : text_(text), path_(path), root_(toml::parse(text)), wanted_(meaning_of(root_)) {
        if (const toml::node* old = node_at(root_, path))
            for (const auto& entry : leaves_of(*old, path)) wanted_.erase(entry.first);
    }

    bool put(const std::string& value) {
        wanted_.merge(meaning_of(*toml::parse("value = " + value).get("value"), path_));
        const toml::node* old = node_at(root_, path_);
        return old != nullptr ? replace(*old, value) : insert(value);
    }

    bool erase() {
        const toml::node& old = *node_at(root_, path_);
        const size_t begin = begin_of(old), end = end_of(old), line = line_start(begin);
        const std::string comments = comments_within(old);
        if (text_.find_first_not_of(" \t\r", end) >= text_.find('\n', end) &&
            attempt(line, next_line(end), comments))
            return true;
        if (attempt(line, std::min(text_.find_first_not_of(" \t", end), text_.size()), comments)) return true;
        // In an inline table, a comma goes with it.
        for (size_t at = begin; at-- > 0;) {
            if (text_[at] == ',' && attempt(at, end, "")) return true;
            if (text_[at] == '{' &&
                (attempt(at + 1, end, "") || attempt(at + 1, text_.find(',', end) + 1, "")))
                return true;
            if (at == line) break;
        }
        return false;
    }

private:
    bool replace(const toml::node& old, const std::string& value) {
        const size_t begin = begin_of(old), line = line_start(begin);
        return attempt(line, end_of(old), comments_within(old) + text_.substr(line, begin - line) + value);
    }

    /// It goes behind the last value of its table, or else at the table's start.
    bool insert(const std::string& value) {
        const std::span keys(path_);
        const toml::node& table = *node_at(root_, keys.first(keys.size() - 1));
        const std::string entry = dotted_key(keys.last(1)) + " = " + value;
        if (table.as_table()->empty() && attempt(begin_of(table), end_of(table), "{ " + entry + " }"))
            return true;
        std::vector<size_t> places{begin_of(table)};
        for (const auto& [key, node] : *table.as_table()) places.push_back(end_of(node));
        for (const auto& leaf : leaves_of(table, {})) places.push_back(end_of(*leaf.second));
        std::ranges::sort(places, std::greater{});
        for (const size_t place : places)
            for (size_t length = 1; length <= keys.size(); ++length) {
                const std::string line = dotted_key(keys.last(length)) + " = " + value;
                const size_t next = next_line(place);
                if (attempt(next, next, (text_[next - 1] == '\n' ? "" : newline()) + line + newline()) ||
                    attempt(place, place, ", " + line))
                    return true;
            }
        // The table has no header of its own, but only sections within it.
        const size_t first = line_start(begin_of(table));
        return attempt(
            first, first,
            fmt::format("[{1}]{0}{2}{0}", newline(), dotted_key(keys.first(keys.size() - 1)), entry));
    }

    bool attempt(size_t begin, size_t end, const std::string& replacement) {
        if (begin > end) return false;
        std::string edited = std::string(text_).replace(begin, end - begin, replacement);
        try {
            if (meaning_of(toml::parse(edited)) != wanted_) return false;
        } catch (const toml::parse_error&) {
            return false;
        }
        text_ = std::move(edited);
        return true;
    }

    /// Those between the elements of a list, each on a line of its own.
    std::string comments_within(const toml::node& list) const {
        if (!list.is_array()) return "";
        std::string gaps, comments;
        size_t from = begin_of(list);
        for (const toml::node& element : *list.as_array()) {
            gaps += text_.substr(from, begin_of(element) - from);
            from = end_of(element);
        }
        std::istringstream lines(gaps + text_.substr(from, end_of(list) - from));
        for (std::string line; std::getline(lines, line);)
            if (const size_t at = line.find('#'); at != std::string::npos) comments += line.substr(at) + '\n';
        return comments;
    }

    /// toml++ counts columns in code points, from 1.
    size_t offset_of(toml::source_position position) const {
        size_t at = 0;
        for (unsigned line = 1; line < position.line; ++line) at = next_line(at);
        for (unsigned column = 1; column < position.column && at < text_.size(); ++column)
            for (++at; at < text_.size() && (text_[at] & 0xc0) == 0x80;) ++at;
        return at;
    }

    size_t begin_of(const toml::node& node) const { return offset_of(node.source().begin); }
    size_t end_of(const toml::node& node) const { return offset_of(node.source().end); }
    size_t line_start(size_t at) const { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; }
    size_t next_line(size_t at) const { return std::min(text_.find('\n', at), text_.size() - 1) + 1; }
    std::string newline() const { return text_.find("\r\n") != std::string::npos ? "\r\n" : "\n"; }

    std::string& text_;
    const TomlPath& path_;
    toml::table root_;
    Meaning wanted_;
};

[[noreturn]] void refuse_layout(const TomlPath& path) {
    throw Error(fmt::format("{} is written in a way that can be changed only by hand", dotted_key(path)));
}

}  // namespace

void put_toml_value(std::string& text, const TomlPath& path, const std::string& value) {
    if (!TomlEdit(text, path).put(value)) refuse_layout(path);
}

void erase_toml_values(std::string& text, const TomlPath& path) {
    const toml::table root = toml::parse(text);
    const toml::node* node = node_at(root, path);
    if (node == nullptr) return;
    const bool is_section = node->is_table() && !node->as_table()->is_inline();
    if (!is_section && TomlEdit(text, path).erase()) return;
    for (const auto& leaf : leaves_of(*node, path))
        if (!TomlEdit(text, leaf.first).erase()) refuse_layout(leaf.first);
}

}  // namespace framelane
