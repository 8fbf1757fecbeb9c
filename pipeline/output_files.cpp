#include "pipeline/output_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <ranges>

#include "kernels/error.hpp"
#include "pipeline/media/sequence.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// Or a failing input could remove a new folder just as another input is about to write there.
std::mutex folders_mutex;

[[noreturn]] void cannot_write(const std::string& name, int reason) {
    throw Error(fmt::format("cannot write {}: {}", name, std::strerror(reason)));
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return exists(path, ignored);
}

/// Writing to a device or a named pipe replaces nothing.
bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return is_other(path, ignored);
}

std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) return std::nullopt;
    return std::pair(facts.st_dev, facts.st_ino);
}

fs::path marker_of(const fs::path& path) {
    return path.string() + ".incomplete";
}

/// The lock tells a running program's marker from a killed one's.
FileDescriptor lock_marker(const fs::path& path) {
    while (true) {
        FileDescriptor marker(open(marker_of(path).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
        if (!marker) cannot_write(path, errno);
        if (flock(marker.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            throw Error(path.string() + " is being written by another run");
        // That run may have finished, and removed the marker, just before it was locked.
        if (is_present(marker_of(path))) return marker;
    }
}

std::vector<fs::path> files_of(const fs::path& name, bool is_sequence) {
    if (!is_sequence) return {name};
    std::vector<fs::path> files;
    if (const auto pattern = media::SequencePattern::parse(name))
        for (const int64_t number : pattern->existing()) files.push_back(pattern->file(number));
    return files;
}

}  // namespace

RecordFile RecordFile::standard_output() {
    return {FileDescriptor(dup(STDOUT_FILENO)), "standard output"};
}

void RecordFile::write(std::string_view record) {
    const int file = descriptor_.get();
    for (size_t done = 0; done < record.size();) {
        const ssize_t count = ::write(file, record.data() + done, record.size() - done);
        if (count >= 0) {
            done += count;
        } else if (errno == EAGAIN) {
            pollfd waiting{file, POLLOUT, 0};
            poll(&waiting, 1, -1);
        } else if (const int reason = errno; reason != EINTR) {
            if (const off_t end = lseek(file, 0, SEEK_CUR); done > 0 && end > 0)
                std::ignore = ftruncate(file, end - static_cast<off_t>(done));
            cannot_write(name_, reason);
        }
    }
}

void RecordFile::close() {
    if (descriptor_ && ::close(descriptor_.release()) != 0) cannot_write(name_, errno);
}

void replace_file(const fs::path& path, std::string_view content) {
    std::error_code reason;
    const fs::path target = weakly_canonical(absolute(path), reason);  // A link stays one.
    if (!reason) create_directories(target.parent_path(), reason);
    if (reason) cannot_write(path, reason.value());
    if (is_present(target) && access(target.c_str(), W_OK) != 0) cannot_write(path, errno);

    const fs::path draft =
        is_stream(target) ? target : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
    FileDescriptor descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!descriptor) cannot_write(path, errno);
    try {
        RecordFile file(std::move(descriptor), path);
        file.write(content);
        file.close();
        if (draft == target) return;
        if (is_present(target)) permissions(draft, status(target).permissions(), reason);
        if (std::rename(draft.c_str(), target.c_str()) != 0) cannot_write(path, errno);
    } catch (const Error&) {
        if (draft != target) fs::remove(draft, reason);
        throw;
    }
}

fs::path resolved(const fs::path& path) {
    std::error_code reason;
    fs::path canonical = weakly_canonical(absolute(path), reason);
    return reason ? absolute(path) : canonical;
}

bool is_complete(const fs::path& path, bool is_sequence) {
    const std::vector<fs::path> files = files_of(path, is_sequence);
    std::error_code ignored;
    return !files.empty() && is_regular_file(files.front(), ignored) && !is_present(marker_of(path));
}

void OutputFiles::protect(const fs::path& input) {
    const fs::path name = input == "-" ? "/dev/stdin" : input;
    for (const fs::path& file : files_of(name, !is_present(name)))
        if (const auto identity = identity_of(file)) inputs_.insert(*identity);
}

void OutputFiles::refuse_input(const fs::path& path, bool is_sequence) const {
    for (const fs::path& file : files_of(path, is_sequence))
        if (const auto identity = identity_of(file);
            identity && inputs_.contains(*identity) && !is_stream(file))
            throw UsageError(file.string() +
                             " is an input, and is never replaced; choose another output name");
}

void OutputFiles::check_file(const fs::path& path) const {
    if (!is_present(path) || is_stream(path)) return;
    if (is_directory(path)) cannot_write(path, EISDIR);
    if (!overwrite_) throw Error(path.string() + " exists; add -y to replace it");
    if (access(path.c_str(), W_OK) != 0) cannot_write(path, errno);
}

void OutputFiles::claim(const fs::path& path, bool is_sequence) {
    refuse_input(path, is_sequence);
    for (const fs::path& file : files_of(path, is_sequence)) check_file(file);
    if (is_stream(path)) return;
    if (std::ranges::count(claimed_, resolved(path), resolved) > 0)
        throw UsageError(path.string() + " is named for two outputs");

    fs::path folder = absolute(path).parent_path();
    while (!is_present(folder) && folder.has_relative_path()) folder = folder.parent_path();
    if (!is_directory(folder)) cannot_write(path, ENOTDIR);
    if (access(folder.c_str(), W_OK) != 0) cannot_write(path, errno);
    claimed_.push_back(path);
}

void OutputFiles::begin() {
    const std::lock_guard lock(folders_mutex);
    for (const fs::path& path : claimed_) {
        fs::path folder;
        for (const fs::path& part : path.parent_path()) {
            std::error_code reason;
            folder /= part;
            if (create_directory(folder, reason)) made_.push_back(folder);
            if (reason) cannot_write(path, reason.value());
        }
        const bool is_new = !is_present(marker_of(path));
        locked_markers_.push_back(std::make_shared<FileDescriptor>(lock_marker(path)));
        if (is_new) made_.push_back(marker_of(path));
    }
}

RecordFile OutputFiles::create(const fs::path& path) {
    const bool is_new = !is_present(path);
    const int mode = overwrite_ || is_stream(path) ? O_TRUNC : O_EXCL;
    FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666));
    if (!file) cannot_write(path, errno);
    if (is_new && removable_) made_.push_back(path);
    // What was replaced cannot be brought back, and must not pass for complete.
    if (!is_new && !is_stream(path))
        for (const fs::path& claimed : claimed_) std::erase(made_, marker_of(claimed));
    return {std::move(file), path};
}

void OutputFiles::mark_complete() {
    if (locked_markers_.empty()) return;
    for (const fs::path& path : claimed_) fs::remove(marker_of(path));
    locked_markers_.clear();
}

void OutputFiles::remove_all() noexcept {
    const std::lock_guard lock(folders_mutex);
    std::error_code ignored;
    for (const fs::path& path : std::views::reverse(made_)) fs::remove(path, ignored);
}

}  // namespace framelane
