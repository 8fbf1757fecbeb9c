#pragma once

#include "pipeline/base/file_watch.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/review/edits_file.hpp"

namespace framelane::gui {

/// The file that a video's edits are saved to as they happen. The user may edit it by hand meanwhile.
class EditsStore {
public:
    /// The file need not exist.
    EditsStore(std::filesystem::path path, Log log);

    const std::filesystem::path& path() const { return file_.path(); }
    /// As last read or saved.
    const review::EditsFile& content() const { return content_; }
    bool exists() const { return FileStamp::of(path()).size > 0; }
    /// Why the file cannot be read, in which case it is not replaced either. Otherwise empty.
    const std::string& misreading() const { return misreading_; }
    /// Why the last save failed, or nothing.
    const std::string& failure() const { return failure_; }

    /// Reads the file again if something else has written it. Returns whether it did so.
    bool poll();
    /// Does nothing if that is the content already, unless the last save failed. Nor does it replace a
    /// version that `poll` has still to read.
    void save(review::EditsFile content);

private:
    bool read();
    void write();

    FileWatch file_;
    Log log_;
    review::EditsFile content_;

    std::string commented_text_;  // As the user wrote it, if saving would lose their comments.
    std::string misreading_, failure_;
    std::chrono::steady_clock::time_point next_try_;
};

}  // namespace framelane::gui
