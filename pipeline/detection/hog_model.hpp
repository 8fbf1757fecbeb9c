#pragma once

#include <string>

#include "kernels/hog.hpp"
#include "pipeline/detection/box.hpp"

namespace framelane {

struct HogModel {
    std::string label;
    HogTemplate classifier;
    Box object;  ///< Where in the window the object stands.
};

/// Loads a built-in model by name, or a file. Throws `Error` that names the file and the fault.
HogModel load_hog_model(const std::string& name_or_path);

/// The JSON format of docs/formats.md.
HogModel parse_hog_model(std::string_view text, const std::string& file_name);

}  // namespace framelane
