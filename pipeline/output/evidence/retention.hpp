// Deleting the oldest segments, clips and snapshots, for `--keep` and `--keep-size`.
#pragma once

#include <thread>

#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// Outputs whose files count toward one size.
struct Quota {
    struct Output {
        std::filesystem::path pattern;
        std::optional<double> seconds;

        bool operator==(const Output&) const = default;
    };

    std::optional<int64_t> bytes;
    std::vector<Output> outputs;  ///< There are none if nothing is to be deleted.

    static Quota of(const OutputSettings& output);
    bool operator==(const Quota&) const = default;

    /// Looks through the folders, and deletes what is too old or too much.
    void enforce(const Log& log, const std::stop_token& stop = {}) const;
};

/// Enforces quotas on a thread of its own, every second unless the folders are very large.
class Retention {
public:
    Retention(std::vector<Quota> quotas, Log log);

private:
    std::jthread thread_;
};

}  // namespace framelane
