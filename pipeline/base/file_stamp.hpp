#pragma once

#include <compare>
#include <filesystem>

namespace framelane {

/// Tells one version of a file from the next without reading it.
struct FileStamp {
    std::filesystem::file_time_type written;
    uintmax_t size = 0;  ///< 0 for a file that is absent.

    static FileStamp of(const std::filesystem::path& path) {
        std::error_code absent;
        const FileStamp stamp{last_write_time(path, absent), file_size(path, absent)};
        return absent ? FileStamp{} : stamp;
    }

    auto operator<=>(const FileStamp&) const = default;
};

}  // namespace framelane
