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
std::shared_ptr<const T> share_by_file(const std::filesystem::path& path, const Make& make) {
    struct Entry {
        std::mutex making;
        std::weak_ptr<const T> content;
    };
    static std::mutex mutex;
    // A forked process has the table, but not the threads that may belong to what is in it.
    static std::map<std::tuple<pid_t, std::filesystem::path, FileStamp>, std::shared_ptr<Entry>> known;
    std::unique_lock lock(mutex);
    std::erase_if(known, [](const auto& each) {
        return each.second.use_count() == 1 && each.second->content.expired();
    });
    std::error_code ignored;
    const std::shared_ptr<Entry> entry =
        known.try_emplace({getpid(), absolute(path, ignored), FileStamp::of(path)}, std::make_shared<Entry>())
            .first->second;
    lock.unlock();

    // Only those who want the same file wait for it.
    const std::lock_guard making(entry->making);
    std::shared_ptr<const T> content = entry->content.lock();
    if (content) return content;
    content = make(path);
    lock.lock();
    entry->content = content;
    return content;
}

/// The same for a `read` that returns the content itself.
template <class T, class Read>
std::shared_ptr<const T> load_shared(const std::filesystem::path& path, Read read) {
    return share_by_file<T>(path, [&](const auto& file) { return std::make_shared<const T>(read(file)); });
}

}  // namespace framelane
