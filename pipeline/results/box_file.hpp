// Reading labels and detections. docs/formats.md says which files are understood.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "pipeline/detection/box.hpp"

namespace framelane::results {

struct BoxFile {
    /// By frame, counted from 0, in the order of the file. In labels, a score of 0 means "don't care".
    std::map<int64_t, std::vector<Detection>> frames;

    const std::vector<Detection>& at(int64_t frame) const;
};

/// MOT, or our own CSV or JSON Lines, by content. Throws `Error` that names the file and the line.
BoxFile read_box_file(const std::filesystem::path& path);
BoxFile parse_box_file(std::string_view text, const std::string& file_name);

}  // namespace framelane::results
