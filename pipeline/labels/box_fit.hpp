// Whether the boxes of a file can belong to an input. Each check says what speaks against it, or nothing.
#pragma once

#include "pipeline/labels/box_file.hpp"

namespace framelane::labels {

/// Fractions in place of pixels, or many boxes outside a picture of that size.
std::string misfit_of_places(const BoxFile& file, std::optional<Size> picture);

/// A file without a box, or a table that ends long before `last_frame`. Nobody may have been there to find.
std::string doubt_of_length(const BoxFile& file, int64_t last_frame);

/// A file that lists its frames and ends before `last_frame`, or any that goes on after it if the input ends
/// there.
std::string misfit_of_length(const BoxFile& file, int64_t last_frame, bool input_ends_there);

}  // namespace framelane::labels
