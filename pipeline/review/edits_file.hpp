// Edits as TOML. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <set>

#include "pipeline/review/edits.hpp"

namespace framelane::review {

constexpr int edits_version = 2;

struct EditsFile {
    Edits edits;
    /// The frames of the doubts that the reviewer has looked at. They have no effect on any output.
    std::set<int64_t> seen;

    bool operator==(const EditsFile&) const = default;
};

std::filesystem::path edits_beside(const std::filesystem::path& input);

/// Has a folder for each video whose own cannot be written to, by the video's digest.
std::filesystem::path spare_edits_folder();

/// Where the viewer keeps a video's edits unless it is told otherwise: beside it, or in the spare folder.
std::filesystem::path usual_edits_path(const std::filesystem::path& input, const std::string& digest);

/// Throws `Error` if the file cannot be read.
std::string read_edits_text(const std::filesystem::path& path);
/// Throws `UsageError` with the file's name and the line.
EditsFile parse_edits(std::string_view text, const std::filesystem::path& path);

std::string edits_text(const EditsFile& file);
/// The same keys and values, for a summary.
std::string edits_json(const Edits& edits);

}  // namespace framelane::review
