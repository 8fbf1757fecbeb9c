// Many inputs side by side, on one device or several.
#pragma once

#include "pipeline/run/batch/plan.hpp"

namespace framelane::batch {

struct Outcome {
    enum class Kind : uint8_t { not_started, done, skipped, failed, interrupted };

    Kind kind = Kind::not_started;
    std::string reason;  ///< Of a failure. It begins with the input's name.
    int64_t frames = 0, dropped = 0, detections = 0;
    double seconds = 0;
    bool damaged = false;
    size_t warnings = 0;
};

/// Returns each entry's outcome. One that fails does not stop the others, and goes to `on_failure` at once.
/// The plan's `on_status` gets the totals over all inputs.
///
/// `jobs` says how many inputs that end are worked on at once; live ones all are. 0 takes enough to fill the
/// devices.
std::vector<Outcome> run_batch(const Plan& plan, std::span<const std::unique_ptr<Backend>> devices,
                               int jobs = 0, const Log::Handler& on_failure = Log{}.warn);

}  // namespace framelane::batch
