// Replacing a file in one step, in a way that outlasts a power cut.
#pragma once

#include "pipeline/base/record_file.hpp"

namespace framelane {

/// Returns when a file's content, or a folder's list of names, is on the disk. What is gone or cannot be
/// opened is passed over. Throws `Error` if the disk fails.
void sync_to_disk(const std::filesystem::path& path);

/// A hidden file beside `target`, under a name that nothing else has. It is removed unless it is committed.
class Draft {
public:
    /// If `target` is a link, the file that it leads to is replaced. Throws `Error`.
    explicit Draft(const std::filesystem::path& target);
    ~Draft();
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    /// Call it once, and close the file before committing.
    RecordFile take_file() { return {std::move(descriptor_), name_}; }
    /// Puts it in the target's place, with the target's permissions. Throws `Error`.
    void commit();

private:
    std::string name_;
    std::filesystem::path target_, path_;
    FileDescriptor descriptor_;
};

/// Writes a small file whole or not at all, and makes its missing folders. Throws `Error`.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace framelane
