#pragma once

#include "pipeline/evaluation/matching.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/labels/dataset.hpp"

namespace framelane::gui {

/// Compares the frames that are shown with a file of labels.
class LabelCheck {
public:
    /// Throws `Error` if the file cannot be read.
    LabelCheck(const std::filesystem::path& path, const Log& log)
        : path_(path),
          name_(path.filename()),
          labels_(labels::read_boxes(path, log, labels::mot_marks_for(path, 0))) {}

    void check(const Frame& frame);
    /// For when the earlier frames' results no longer hold.
    void forget() { tallies_.clear(); }

    const std::filesystem::path& path() const { return path_; }
    const std::string& name() const { return name_; }
    /// Of the last frame checked.
    const evaluation::FrameMatch& match() const { return match_; }
    evaluation::Tally total() const;
    size_t frames() const { return tallies_.size(); }

private:
    std::filesystem::path path_;
    std::string name_;
    labels::BoxFile labels_;
    evaluation::FrameMatch match_;
    std::map<int64_t, evaluation::Tally> tallies_;
};

}  // namespace framelane::gui
