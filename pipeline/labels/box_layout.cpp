#include "pipeline/labels/box_layout.hpp"

#include <algorithm>

#include "pipeline/base/text.hpp"

namespace framelane::labels {
namespace {

/// A line before the first row.
struct Heading {
    CsvRow fields;
    char separator;
    bool is_remark;
    CsvReader place;
};

ptrdiff_t count_numbers(const CsvRow& fields) {
    return std::ranges::count_if(fields,
                                 [](const std::string& field) { return field_number(field).has_value(); });
}

/// NumPy writes a header as a remark, and people write "# columns: frame, x, ...".
Heading heading_at(const CsvReader& reader) {
    std::string_view line = reader.line();
    const bool is_remark = trimmed(line).starts_with('#');
    if (is_remark) line.remove_prefix(std::min(line.find_first_not_of("# "), line.size()));
    if (const size_t colon = line.find(':'); is_remark && colon < line.find_first_of(",;\t"))
        line.remove_prefix(colon + 1);
    const char separator = separator_of(line);
    return {split_fields(line, separator), separator, is_remark, reader};
}

/// Leaves `reader` at the first line that has the numbers of a box.
std::vector<Heading> take_headings(CsvReader& reader) {
    constexpr size_t most_titles = 20, most_remarks = 1000;
    std::vector<Heading> headings;
    for (size_t titles = 0; !reader.at_end() && titles < most_titles; reader.skip_line()) {
        Heading heading = heading_at(reader);
        if (heading.is_remark) {
            if (headings.size() < most_remarks) headings.push_back(std::move(heading));
            continue;
        }
        if (holds_no_row(reader.line()) || std::ranges::all_of(heading.fields, &std::string::empty)) continue;
        if (count_numbers(heading.fields) >= 4 && !numbers_the_columns(heading.fields)) break;
        headings.push_back(std::move(heading));
        ++titles;
    }
    return headings;
}

bool is_complete(const Heading& heading) {
    return columns_named(heading.fields).missing().empty();
}

/// Rather than prose that happens to use some of the names.
bool is_header_in_remark(const Heading& heading, const CsvRow& first_row) {
    const BoxColumns columns = columns_named(heading.fields);
    const bool names_some = columns.frame != no_column || columns.x.first != no_column;
    if (heading.separator == ' ') return is_complete(heading) && heading.fields.size() == first_row.size();
    return count_numbers(heading.fields) == 0 && names_some && heading.fields.size() >= 5 &&
           heading.fields.size() <= first_row.size();
}

/// Our own CSV without its header: in MOT, the eighth of ten columns is a number.
bool is_our_own_row(const CsvRow& row) {
    return row.size() == 10 && !row[7].empty() && !field_number(row[7]) && (row[9] == "0" || row[9] == "1");
}

BoxColumns columns_without_header(const CsvRow& first_row) {
    if (is_our_own_row(first_row)) return columns_named(split_fields(own_csv_header, ','));
    return mot_columns(std::ranges::find_if_not(first_row, &std::string::empty) - first_row.begin());
}

BoxLayout layout_under(const Heading& heading, char separator_of_rows) {
    BoxLayout layout{.separator = separator_of_rows,
                     .columns = columns_named(heading.fields),
                     .header_line = heading.place.line_number()};
    const std::string_view missing = layout.columns.missing();
    if (missing.empty()) {
        if (!heading.is_remark) layout.separator = heading.separator;
        if (!heading.is_remark) layout.named_columns = heading.fields.size();
        return layout;
    }
    const size_t skipped = index_columns(heading.fields);
    if (!numbers_the_columns(heading.fields))
        layout.header_fault = std::string("the header has no column for ").append(missing);
    layout.is_refused = !layout.columns.agrees_with_mot(skipped);
    layout.columns = mot_columns(skipped);
    return layout;
}

}  // namespace

bool holds_no_row(std::string_view line) {
    line = trimmed(line);
    return line.empty() || line.starts_with('#') || lowercase(line.substr(0, 4)) == "sep=";
}

BoxLayout read_layout(CsvReader& reader) {
    std::vector<Heading> headings = take_headings(reader);
    const auto is_title = [](const Heading& heading) { return !heading.is_remark; };
    const auto named = std::ranges::find_if(
        headings, [&](const Heading& heading) { return is_title(heading) && is_complete(heading); });
    if (named != headings.end()) {
        reader = named->place;
        reader.skip_line();
        return layout_under(*named, named->separator);
    }

    // Without a known header, a line with a number in it is a faulty row rather than a title.
    const auto faulty = std::ranges::find_if(headings, [&](const Heading& heading) {
        return is_title(heading) && count_numbers(heading.fields) > 0 && !numbers_the_columns(heading.fields);
    });
    if (faulty != headings.end()) reader = faulty->place;
    headings.erase(faulty, headings.end());

    const char separator = separator_of(reader.line());
    const CsvRow first_row = split_fields(reader.line(), separator);
    std::erase_if(headings, [&](const Heading& heading) {
        return heading.is_remark && !is_header_in_remark(heading, first_row);
    });
    if (headings.empty()) return {separator, columns_without_header(first_row)};

    const auto widest = std::ranges::max_element(headings, {}, [](const Heading& heading) {
        return std::pair(is_complete(heading), heading.fields.size());
    });
    BoxLayout layout = layout_under(*widest, separator);
    // A text without any row, which is more than a lone header, is some other kind of file.
    layout.is_refused |= reader.at_end() && (headings.size() > 1 || widest->fields.size() < 5);
    return layout;
}

}  // namespace framelane::labels
