#pragma once

#include <chrono>
#include <utility>

#include "pipeline/base/file_stamp.hpp"

namespace framelane {

/// Notices when a file is saved. It looks at the file by name, so that it also works with editors that
/// replace the file, and on network file systems.
class FileWatch {
public:
    /// The file as it is now counts as known. It need not exist.
    explicit FileWatch(std::filesystem::path path) : path_(std::move(path)) { accept(); }

    const std::filesystem::path& path() const { return path_; }

    /// Returns true once for each save. A file that is absent, empty or still changing may be half saved, so
    /// it has to rest for a moment first.
    bool poll() {
        const FileStamp now = FileStamp::of(path_);
        if (std::exchange(seen_, now) != now) seen_since_ = Clock::now();
        if (now == known_ || now.size == 0 || Clock::now() - seen_since_ < rest) return false;
        known_ = now;
        return true;
    }

    /// Whether the file holds a save that `poll` has still to report.
    bool is_pending() const {
        const FileStamp now = FileStamp::of(path_);
        return now != known_ && now.size > 0;
    }

    /// Takes the file as it is now for known, as after writing it oneself.
    void accept() { known_ = seen_ = FileStamp::of(path_); }
    /// Has `poll` report the file as it is now too.
    void forget() { known_ = {}; }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds rest{40};

    std::filesystem::path path_;
    FileStamp known_, seen_;
    Clock::time_point seen_since_;
};

}  // namespace framelane
