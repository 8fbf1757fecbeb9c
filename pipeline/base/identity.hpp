// Which file a name stands for, however it is spelled.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace framelane {

/// The device and the inode, which all names of a file share.
using FileIdentity = std::pair<dev_t, ino_t>;

/// The one spelling of a path, which need not exist: where it leads once its missing folders are made.
std::filesystem::path resolved(const std::filesystem::path& path);

/// The path itself if it exists, and otherwise `resolved`. Unlike that, it also suits /dev/stdout.
std::filesystem::path destination_of(const std::filesystem::path& path);

/// These three look at the path's destination.
bool is_present(const std::filesystem::path& path);
/// A device or a named pipe, where writing replaces nothing.
bool is_stream(const std::filesystem::path& path);
/// Nothing unless it is a regular file or a disk.
std::optional<FileIdentity> identity_of(const std::filesystem::path& path);

std::optional<FileIdentity> identity_of(int descriptor);

}  // namespace framelane
