// Boxes from rows of separated values.
#pragma once

#include "pipeline/labels/box_file.hpp"

namespace framelane::labels {

/// Throws `Error` that names the file and the line.
BoxFile parse_box_table(std::string_view text, const std::string& file_name,
                        const std::optional<MotMarks>& marks = {});

/// Throws `Error` unless it is whole and at least `least`.
int64_t whole_number(double number, std::string_view name, double least);

/// Throws `Error` if the box is empty or absurd, or if its id is taken.
void add_box(std::vector<Detection>& frame, Detection found);

}  // namespace framelane::labels
