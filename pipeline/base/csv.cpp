#include "pipeline/base/csv.hpp"

#include <algorithm>

#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

/// Apostrophes before a formula get one more too, or reading could not tell them from the guard.
bool needs_guard(std::string_view text) {
    const size_t start = text.find_first_not_of('\'');
    return start != std::string_view::npos && text.find_first_of("=+-@\t\r") == start;
}

bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

}  // namespace

std::string csv_text(const std::string& text) {
    std::string field = needs_guard(text) ? "'" + text : text;
    if (field.find_first_of(",;\"\r\n") == std::string::npos && trimmed(field) == field) return field;
    std::string quoted = "\"";
    for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string without_formula_guard(std::string field) {
    if (field.starts_with('\'') && needs_guard(field)) field.erase(0, 1);
    return field;
}

std::optional<double> field_number(std::string field) {
    std::ranges::replace(field, ',', '.');
    return parse_number(field);
}

char separator_of(std::string_view line) {
    constexpr size_t fewest_columns = 5;
    // The comma comes late, because it may be a decimal mark.
    for (const char candidate : {';', '\t', '|', ',', ' '})
        if (split_fields(line, candidate).size() >= fewest_columns) return candidate;
    for (const char candidate : {';', '\t', ','})
        if (line.find(candidate) != std::string_view::npos) return candidate;
    return ' ';
}

CsvRow split_fields(std::string_view line, char separator) {
    return CsvReader(line).take_row(separator).value_or(CsvRow{std::string(line)});
}

std::string_view CsvReader::line() const {
    const auto* end =
        std::ranges::find_if(rest_, [](char letter) { return letter == '\r' || letter == '\n'; });
    return {rest_.begin(), end};
}

void CsvReader::skip_line() {
    rest_.remove_prefix(line().size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
    ++line_number_;
}

void CsvReader::skip_blanks(char separator) {
    while (!at_end() && is_blank(rest_[0]) && (separator == ' ' || rest_[0] != separator))
        rest_.remove_prefix(1);
}

bool CsvReader::take_quoted(std::string& field) {
    for (rest_.remove_prefix(1); !at_end(); rest_.remove_prefix(1)) {
        if (rest_.starts_with("\"\"")) {
            rest_.remove_prefix(1);
        } else if (rest_[0] == '"') {
            rest_.remove_prefix(1);
            return true;
        }
        if (at_line_end() && !rest_.starts_with("\r\n")) ++line_number_;
        field += rest_[0];
    }
    return false;
}

std::optional<CsvRow> CsvReader::take_row(char separator) {
    const auto at_separator = [&] { return separator == ' ' ? is_blank(rest_[0]) : rest_[0] == separator; };
    CsvRow fields;
    for (;; rest_.remove_prefix(1)) {
        skip_blanks(separator);
        if (separator == ' ' && at_line_end()) break;
        std::string& field = fields.emplace_back();
        if (rest_.starts_with('"') && !take_quoted(field)) return std::nullopt;
        const std::string_view start = rest_;
        while (!at_line_end() && !at_separator()) rest_.remove_prefix(1);
        field += trimmed(start.substr(0, start.size() - rest_.size()));
        if (at_line_end()) break;
    }
    skip_line();
    return fields;
}

}  // namespace framelane
