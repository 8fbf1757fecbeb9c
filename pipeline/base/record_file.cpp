#include "pipeline/base/record_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>
#include <cstring>

#include "kernels/error.hpp"
#include "pipeline/base/identity.hpp"
#include "pipeline/base/pipe_wait.hpp"

namespace framelane {
namespace {

/// The copy never takes the number of a standard stream that is closed.
FileDescriptor duplicate(int descriptor) {
    return FileDescriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

bool blocks(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags >= 0 && (flags & O_NONBLOCK) == 0 && (flags & O_ACCMODE) != O_RDONLY &&
           !identity_of(descriptor);
}

}  // namespace

void cannot_write(const std::string& name, int reason) {
    const std::string message = fmt::format("cannot write {}: {}", name, std::strerror(reason));
    if (reason == ENOSPC || reason == EDQUOT || reason == EFBIG) throw DiskFull(message);
    throw Error(message);
}

RecordFile::RecordFile(FileDescriptor descriptor, std::string name, std::stop_token stop)
    : descriptor_(std::move(descriptor)),
      name_(std::move(name)),
      stop_(std::move(stop)),
      may_block_(blocks(descriptor_.get())) {}

RecordFile RecordFile::standard_output(std::stop_token stop) {
    return {duplicate(STDOUT_FILENO), "standard output", std::move(stop)};
}

RecordFile RecordFile::standard_error() {
    return {duplicate(STDERR_FILENO), "standard error"};
}

RecordFile RecordFile::open(const std::filesystem::path& path, std::stop_token stop) {
    for (PipeWait wait(stop);; wait.pause()) {
        std::error_code ignored;
        const bool is_pipe = is_fifo(path, ignored);
        const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0);
        FileDescriptor file(::open(path.c_str(), flags, 0666));
        if (file) return {std::move(file), path, std::move(stop)};
        const bool lacks_reader = is_pipe && errno == ENXIO;
        if (!lacks_reader && errno != EINTR) cannot_write(path, errno);
    }
}

void RecordFile::write(std::string_view record) {
    if (is_abandoned_) throw Interrupted();
    for (size_t done = 0; done < record.size();) {
        // A pipe that has room at all takes PIPE_BUF bytes without blocking.
        if (may_block_) await_room();
        const std::string_view part = record.substr(done, may_block_ ? PIPE_BUF : record.size());
        const ssize_t count = ::write(descriptor(), part.data(), part.size());
        if (count >= 0) {
            done += count;
        } else if (errno == EAGAIN) {
            await_room();
        } else if (const int reason = errno; reason != EINTR) {
            if (done > 0) cut_off(done);
            cannot_write(name_, reason);
        }
    }
}

void RecordFile::await_room() {
    try {
        PipeWait(stop_).until_ready(descriptor(), POLLOUT);
    } catch (const Interrupted&) {
        is_abandoned_ = true;
        throw;
    }
}

/// Only at the file's end, because a muxer also writes into the middle.
void RecordFile::cut_off(size_t bytes) const {
    struct stat facts{};
    if (fstat(descriptor(), &facts) != 0 || lseek(descriptor(), 0, SEEK_CUR) != facts.st_size) return;
    std::ignore = ftruncate(descriptor(), facts.st_size - static_cast<off_t>(bytes));
    lseek(descriptor(), 0, SEEK_END);
}

void RecordFile::close() {
    if (descriptor_ && ::close(descriptor_.release()) != 0) cannot_write(name_, errno);
}

}  // namespace framelane
