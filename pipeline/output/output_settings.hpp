#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

/// Everything that one run writes.
struct OutputSettings {
    std::vector<SinkSettings> sinks;
    std::filesystem::path summary;
    bool overwrite = false;
    /// If the input is live, the run goes on where an earlier one has ended. See `OutputFiles::carry_on`.
    bool carries_on = false;

    bool operator==(const OutputSettings&) const = default;

    bool is_empty() const { return sinks.empty() && summary.empty(); }
    bool has(Content content) const;
    /// The run's own files, with the summary last. Addresses and what a batch shares are left out.
    std::vector<std::filesystem::path> paths() const;
    bool has_pictures() const { return std::ranges::any_of(sinks, &SinkSettings::shows_pictures); }

    /// Whether any output is of a kind that a later run can add to.
    bool can_be_added_to() const;

    // These take one of `paths`.

    /// Returns null for the summary and for the segments of a playlist.
    const SinkSettings* sink_at(const std::filesystem::path& path) const;
    bool is_sequence(const std::filesystem::path& path) const;
    /// The first picture of a sequence, and otherwise the path itself.
    std::filesystem::path first_file_of(const std::filesystem::path& path) const;
};

}  // namespace framelane
