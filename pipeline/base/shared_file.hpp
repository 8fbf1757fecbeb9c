#pragma once

#include <unistd.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "pipeline/base/file_stamp.hpp"

namespace framelane {

/// Gives what `make` makes of a file, or what it made of the unchanged file if that is still in use. Dragging
/// a slider makes a stage anew many times a second, and many inputs at once have the same stages.
template <class T, class Make>
std::shared_ptr<const T> share_by_file(const std::filesystem::path& path, Make make) {
    static std::mutex mutex;
    // A forked process has the table, but not the threads that may belong to what is in it.
    static std::map<std::tuple<pid_t, std::filesystem::path, FileStamp>, std::weak_ptr<const T>> known;
    const std::lock_guard lock(mutex);
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    std::error_code ignored;
    std::weak_ptr<const T>& entry = known[{getpid(), absolute(path, ignored), FileStamp::of(path)}];
    std::shared_ptr<const T> content = entry.lock();
    if (!content) entry = content = make(path);
    return content;
}

/// The same for a `read` that returns the content itself.
template <class T, class Read>
std::shared_ptr<const T> load_shared(const std::filesystem::path& path, Read read) {
    return share_by_file<T>(path, [&](const auto& file) { return std::make_shared<const T>(read(file)); });
}

}  // namespace framelane
