// Reading labels and detections. docs/formats.md says which files are understood.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "pipeline/base/log.hpp"
#include "pipeline/frame/box.hpp"

namespace framelane::labels {

constexpr size_t max_box_file_bytes = size_t{1} << 30;

struct Still {
    std::string file;
    Size size;
};

/// How to read the two columns that MOT16 and later add to their labels.
struct MotMarks {
    /// Labels of which less is in sight become "don't care".
    double least_visibility = 0;
    /// For the class numbers from 1 on. Without them, those are MOTChallenge's.
    std::vector<std::string> class_names;
};

struct BoxFile {
    /// By frame, counted from 0, in the order of the file. In labels, a score of 0 means "don't care".
    std::map<int64_t, std::vector<Detection>> frames;
    /// The frames that name their files, as only JSON Lines can.
    std::map<int64_t, Still> stills;
    /// Known only of JSON Lines that also list frames without a box.
    std::optional<int64_t> last_listed_frame;
    /// It has all the fields of our own results, whose boxes are in the pixels that are shown.
    bool is_ours = false;
    /// What had to be assumed to read it. Each names the file.
    std::vector<std::string> warnings, notes;

    const std::vector<Detection>& at(int64_t frame) const;
    void tell_assumptions(const Log& log) const;
};

/// MOT, a table with a header, or our own JSON Lines, by content. MOT's classes are read as for labels.
/// Throws `Error` that names the file and the line.
BoxFile read_box_file(const std::filesystem::path& path);
/// The same, and tells `log` what had to be assumed, and of boxes that cannot be in pixels.
BoxFile read_boxes(const std::filesystem::path& path, const Log& log,
                   const std::optional<MotMarks>& marks = {});
BoxFile parse_box_file(std::string_view text, const std::string& file_name,
                       const std::optional<MotMarks>& marks = {});

}  // namespace framelane::labels
