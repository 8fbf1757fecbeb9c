// The proof that a file is one that we wrote, and so may delete.
//
// It is an extended attribute, with digests of the file's name and content. A file that somebody has renamed,
// edited or put there has none that fits. Where the file system has no such attributes, it is kept in the
// state folder.
#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

enum class Ownership : uint8_t { none, unfinished, whole };

/// A live input's files are marked even without `--keep`, since that is often added once the disk is full.
bool marks_its_files(const SinkContext& context);

/// `pattern` is the output's name. A file that cannot be marked is simply never deleted.
void mark_as_ours(const std::filesystem::path& file, const std::filesystem::path& pattern, Ownership state);

/// It goes by the name and the size alone.
Ownership ownership_of(const std::filesystem::path& file, const std::filesystem::path& pattern);

/// It checks the content too. Returns whether the file is gone.
bool remove_if_ours(const std::filesystem::path& file, const std::filesystem::path& pattern);

}  // namespace framelane
