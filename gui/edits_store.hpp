#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/review/edits_file.hpp"

namespace framelane::gui {

/// The file that a video's edits are saved to as they happen. The user may edit it by hand meanwhile.
class EditsStore {
public:
    /// The file need not exist.
    EditsStore(std::filesystem::path path, Log log);

    const std::filesystem::path& path() const { return path_; }
    /// As last read or saved.
    const review::EditsFile& content() const { return content_; }
    bool exists() const { return stamp_.has_value(); }
    /// Why the file cannot be read, in which case it is not replaced either. Otherwise empty.
    const std::string& misreading() const { return misreading_; }
    /// Why the last save failed, or nothing.
    const std::string& failure() const { return failure_; }

    /// Reads the file again if something else has written it. Returns whether it did so.
    bool poll();
    /// Does nothing if that is the content already, unless the last save failed.
    void save(review::EditsFile content);

private:
    std::optional<std::filesystem::file_time_type> stamp_now() const;
    void write();

    std::filesystem::path path_;
    Log log_;
    review::EditsFile content_;
    std::optional<std::filesystem::file_time_type> stamp_;
    std::string commented_text_;  // As the user wrote it, if saving would lose their comments.
    std::string misreading_, failure_;
    std::chrono::steady_clock::time_point next_try_;
};

}  // namespace framelane::gui
