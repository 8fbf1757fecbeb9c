// Per-frame results as text. docs/formats.md describes each format.
#pragma once

#include <filesystem>
#include <string>

#include "pipeline/frame/frame.hpp"

namespace framelane::results {

enum class Format : uint8_t { json_lines, csv, mot };

bool is_results_file(const std::filesystem::path& path);

/// By extension; "-" is JSON Lines. Throws `UsageError`.
Format format_of(const std::filesystem::path& path);

/// What a file starts with; may be empty.
std::string header(Format format);

std::string json_value(const Field& field);

/// Whole lines; none for a frame without detections in the formats that have a row per detection.
std::string lines(Format format, const Frame& frame);

}  // namespace framelane::results
