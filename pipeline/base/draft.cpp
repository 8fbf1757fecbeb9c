#include "pipeline/base/draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <random>

#include "pipeline/base/identity.hpp"

namespace framelane {

namespace fs = std::filesystem;

void sync_to_disk(const fs::path& path) {
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    // The last three say that this kind of file or file system has nothing to sync.
    if (file && fsync(file.get()) != 0 && errno != EINVAL && errno != EROFS && errno != ENOTSUP)
        cannot_write(path, errno);
}

Draft::Draft(const fs::path& target) : name_(target), target_(resolved(target)) {
    // Process ids repeat between containers and machines, and mkstemp would ignore the umask.
    std::random_device random;
    while (!descriptor_) {
        path_ = target_.parent_path() / fmt::format(".framelane-{:08x}{:08x}", random(), random());
        const int number = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (number < 0 && errno != EEXIST) cannot_write(name_, errno);
        descriptor_ = FileDescriptor(number);
    }
}

Draft::~Draft() {
    std::error_code ignored;
    if (!path_.empty()) fs::remove(path_, ignored);
}

void Draft::commit() {
    sync_to_disk(path_);
    std::error_code ignored;
    if (const fs::file_status old = status(target_, ignored); exists(old))
        permissions(path_, old.permissions(), ignored);
    if (std::rename(path_.c_str(), target_.c_str()) != 0) cannot_write(name_, errno);
    path_.clear();
    sync_to_disk(target_.parent_path());
}

void replace_file(const fs::path& path, std::string_view content) {
    const auto fill = [&](RecordFile file) {
        file.write(content);
        file.close();
    };
    if (is_stream(path)) return fill(RecordFile::open(destination_of(path)));

    const fs::path target = resolved(path);
    std::error_code reason;
    create_directories(target.parent_path(), reason);
    if (reason) cannot_write(path, reason.value());
    if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
    Draft draft(path);
    fill(draft.take_file());
    draft.commit();
}

}  // namespace framelane
