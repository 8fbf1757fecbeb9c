// Whether the boxes of a file can belong to an input. Each check says what speaks against it, or nothing.
#pragma once

#include "pipeline/labels/box_file.hpp"

namespace framelane::labels {

/// No box at all, fractions in place of pixels, or many boxes outside a picture of that size.
std::string misfit_of_places(const BoxFile& file, std::optional<Size> picture);

/// A file that ends long before `last_frame`, or goes on after it if the input ends there.
std::string misfit_of_length(const BoxFile& file, int64_t last_frame, bool input_ends_there);

}  // namespace framelane::labels
