#pragma once

#include <array>
#include <string>

#include "kernels/detect/forest.hpp"
#include "pipeline/frame/box.hpp"

namespace framelane {

constexpr int max_window_side = 1024;
constexpr size_t max_trees = 16384, max_model_bytes = 64 << 20;
constexpr std::array<std::string_view, 2> built_in_hog_models{"people", "opencv"};

struct HogModel {
    std::string label;
    HogTemplate classifier;
    Box object;  ///< Where in the window the object stands.
    std::optional<Forest> forest;
    std::string origin;
};

/// Loads a built-in model by name, or a file. Throws `Error` that names the file and the fault.
std::shared_ptr<const HogModel> load_hog_model(const std::string& name_or_path);

/// The JSON format of docs/formats.md, or what OpenCV's HOGDescriptor saves.
HogModel parse_hog_model(std::string_view text, const std::string& file_name);
std::string hog_model_text(const HogModel& model);

}  // namespace framelane
