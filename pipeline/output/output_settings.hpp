#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

/// Everything that one run writes.
struct OutputSettings {
    std::vector<SinkSettings> sinks;
    std::filesystem::path summary;
    bool overwrite = false;

    /// Of the sinks, and then of the summary.
    std::vector<std::filesystem::path> paths() const;
    bool has_pictures() const;

    // These take one of `paths`.

    /// Null for results and the summary.
    const SinkSettings* pictures_at(const std::filesystem::path& path) const;
    bool is_sequence(const std::filesystem::path& path) const;
    /// The first picture of a sequence, and otherwise the path itself.
    std::filesystem::path first_file_of(const std::filesystem::path& path) const;
};

}  // namespace framelane
