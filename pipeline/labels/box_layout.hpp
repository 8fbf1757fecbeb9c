// Finding out from the first lines of a table of boxes how its rows are to be read.
#pragma once

#include "pipeline/labels/box_columns.hpp"

namespace framelane::labels {

struct BoxLayout {
    char separator = ',';
    BoxColumns columns;
    /// How many columns the header has; 0 unless the rows are read by its names.
    size_t named_columns = 0;
    /// Why the rows are taken for MOT in spite of a header; empty if there is none, or it was understood.
    std::string header_fault;
    int64_t header_line = 0;
    /// The header's known names show that the rows are no MOT, and so they cannot be read.
    bool is_refused = false;
};

/// Whether a line is blank, a remark, or a spreadsheet's hint.
bool holds_no_row(std::string_view line);

/// Moves `reader` past titles and the header, to the first row.
BoxLayout read_layout(CsvReader& reader);

}  // namespace framelane::labels
