#include <fcntl.h>
#include <sys/file.h>

#include <thread>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/record_file.hpp"
#include "pipeline/run/fetch/transfer.hpp"

namespace framelane::fetch {

FileDescriptor lock_folder(const std::filesystem::path& folder, const Context& context) {
    std::error_code reason;
    create_directories(folder, reason);
    if (reason) cannot_write(folder, reason.value());
    FileDescriptor lock(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock) cannot_write(folder, errno);
    for (bool has_said_so = false; flock(lock.get(), LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK && errno != EINTR) cannot_write(folder, errno);
        if (context.stop.stop_requested()) throw Interrupted();
        if (!std::exchange(has_said_so, true))
            context.log.note("waiting for another run that is downloading");
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return lock;
}

}  // namespace framelane::fetch
