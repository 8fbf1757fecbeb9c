// Rows of separated values, as programs and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace framelane {

using CsvRow = std::vector<std::string>;

/// Text as one field. A leading apostrophe keeps a spreadsheet from running it as a formula.
std::string csv_text(const std::string& text);
/// Takes that apostrophe away again.
std::string without_formula_guard(std::string field);

/// Spreadsheets in many countries write a comma for the point.
std::optional<double> field_number(std::string field);

/// A semicolon, tab, bar or comma, or else a space, which stands for any run of blanks.
char separator_of(std::string_view line);
/// Of one line, whose quotes need not be closed.
CsvRow split_fields(std::string_view line, char separator);

/// Goes through a text with any line ends. A copy can look ahead.
class CsvReader {
public:
    explicit CsvReader(std::string_view text) : rest_(text) {}

    bool at_end() const { return rest_.empty(); }
    /// Of the line that comes next, from 1.
    int64_t line_number() const { return line_number_; }
    std::string_view line() const;
    void skip_line();

    /// A field in quotes keeps its blanks, and may go on over further lines. Nothing if a quote is never
    /// closed.
    std::optional<CsvRow> take_row(char separator);

private:
    bool at_line_end() const { return at_end() || rest_[0] == '\r' || rest_[0] == '\n'; }
    void skip_blanks(char separator);
    bool take_quoted(std::string& field);

    std::string_view rest_;
    int64_t line_number_ = 1;
};

}  // namespace framelane
