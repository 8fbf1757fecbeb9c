// Making output files without losing anything of the user's.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "pipeline/file_descriptor.hpp"

namespace framelane {

/// A file or pipe that takes whole records or fails.
class RecordFile {
public:
    RecordFile(FileDescriptor descriptor, std::string name)
        : descriptor_(std::move(descriptor)), name_(std::move(name)) {}
    static RecordFile standard_output();

    /// Unbuffered, so that a killed run leaves whole records. Throws `Error`, having cut off a partial one.
    void write(std::string_view record);
    /// Some file systems report a full disk only now.
    void close();

private:
    FileDescriptor descriptor_;
    std::string name_;
};

/// Writes a small file whole or not at all, and makes its missing folders. Throws `Error`.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// The one spelling of a path, which need not exist.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Whether an output is there, and not marked as incomplete.
bool is_complete(const std::filesystem::path& path, bool is_sequence = false);

/// The outputs of one run. Names are claimed before anything starts, and files made only once there is
/// something to write. From then until `mark_complete`, NAME.incomplete stands beside each.
class OutputFiles {
public:
    explicit OutputFiles(bool overwrite) : overwrite_(overwrite) {}

    /// A file, a numbered sequence or "-", that no output may replace.
    void protect(const std::filesystem::path& input);
    /// Throws `UsageError` if writing there would replace one of those.
    void refuse_input(const std::filesystem::path& path, bool is_sequence) const;
    /// Throws `Error` if writing there would fail or replace something that must stay.
    void claim(const std::filesystem::path& path, bool is_sequence = false);

    /// Makes the missing folders and the markers. Throws `Error` if another run is writing the same files.
    void begin();
    /// `path` is a claimed name, or a member of a claimed sequence.
    RecordFile create(const std::filesystem::path& path);
    void mark_complete();
    /// Removes what was made, after a failure at the first frame.
    void remove_all() noexcept;
    /// From now on, files stay whatever happens.
    void keep() { removable_ = false, made_.clear(); }
    bool are_kept() const { return !removable_; }

private:
    void check_file(const std::filesystem::path& path) const;

    bool overwrite_, removable_ = true;
    std::set<std::pair<dev_t, ino_t>> inputs_;
    std::vector<std::filesystem::path> claimed_, made_;
    std::vector<std::shared_ptr<FileDescriptor>> locked_markers_;
};

}  // namespace framelane
