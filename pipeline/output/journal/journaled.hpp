#pragma once

#include <filesystem>

#include "pipeline/output/journal/entries.hpp"

namespace framelane {

/// A sink whose figures go on after a restart. The journal stores its state now and then, and after a kill
/// gives it what had happened since.
class Journaled {
public:
    virtual ~Journaled() = default;

    /// Throws `DiskFull` while the sink's file lacks something, so that the journal keeps that.
    virtual nlohmann::json state() = 0;
    /// It comes before all else. `state` is null if there is none, and `since` is then empty.
    virtual void restore(const nlohmann::json& state, std::span<const JournalEntry> since) = 0;
    /// Returns the file that has to be on the disk before the journal forgets an entry.
    virtual std::filesystem::path file_to_sync(const std::filesystem::path& output) const { return output; }
};

}  // namespace framelane
