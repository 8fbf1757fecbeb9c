#include "pipeline/output_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "kernels/error.hpp"
#include "pipeline/media/sequence.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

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

std::vector<fs::path> members(const fs::path& name) {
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

void OutputFiles::protect(const fs::path& input) {
    if (is_present(input))
        inputs_.push_back(input);
    else
        std::ranges::copy(members(input), std::back_inserter(inputs_));
}

void OutputFiles::check_file(const fs::path& path) const {
    if (!is_present(path) || is_stream(path)) return;
    if (is_directory(path)) cannot_write(path, EISDIR);
    std::error_code ignored;
    if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return equivalent(input, path, ignored); }))
        throw UsageError(path.string() + " is an input, and is never replaced; choose another output name");
    if (!overwrite_) throw Error(path.string() + " exists; add -y to replace it");
    if (access(path.c_str(), W_OK) != 0) cannot_write(path, errno);
}

void OutputFiles::claim(const fs::path& path, bool is_sequence) {
    for (const fs::path& file : is_sequence ? members(path) : std::vector{path}) check_file(file);
    if (is_stream(path)) return;
    std::error_code ignored;
    const auto same = [&](const fs::path& other) {
        return weakly_canonical(absolute(other), ignored) == weakly_canonical(absolute(path), ignored);
    };
    if (std::ranges::any_of(claimed_, same)) throw UsageError(path.string() + " is named for two outputs");

    fs::path folder = absolute(path).parent_path();
    while (!is_present(folder) && folder.has_relative_path()) folder = folder.parent_path();
    if (!is_directory(folder)) cannot_write(path, ENOTDIR);
    if (access(folder.c_str(), W_OK) != 0) cannot_write(path, errno);
    claimed_.push_back(path);
}

void OutputFiles::begin() {
    for (const fs::path& path : claimed_) {
        fs::path folder;
        for (const fs::path& part : path.parent_path()) {
            std::error_code reason;
            folder /= part;
            if (create_directory(folder, reason)) made_.push_back(folder);
            if (reason) cannot_write(path, reason.value());
        }
        const fs::path marker = path.string() + ".incomplete";
        const bool is_new = !is_present(marker);
        if (!FileDescriptor(open(marker.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)))
            cannot_write(path, errno);
        markers_.push_back(marker);
        if (is_new) made_.push_back(marker);
    }
}

RecordFile OutputFiles::create(const fs::path& path) {
    const bool is_new = !is_present(path);
    const int mode = overwrite_ || is_stream(path) ? O_TRUNC : O_EXCL;
    FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666));
    if (!file) cannot_write(path, errno);
    if (is_new && removable_) made_.push_back(path);
    return {std::move(file), path};
}

void OutputFiles::mark_complete() {
    for (const fs::path& marker : markers_) fs::remove(marker);
}

void OutputFiles::remove_all() noexcept {
    std::error_code ignored;
    for (const fs::path& path : std::views::reverse(made_)) fs::remove(path, ignored);
}

}  // namespace framelane
