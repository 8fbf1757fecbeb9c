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

struct BatchSettings {
    /// Its `on_progress` gets the totals over all inputs.
    RunSettings common;
    /// How many inputs that end are worked on at once; live ones all are. 0 takes enough to fill the devices.
    int jobs = 0;
    std::function<void(const Outcome&)> on_failure = [](const Outcome& /*outcome*/) {};
};

/// Gives each entry's outcome. One that fails does not stop the others. Each goes to the least busy device.
std::vector<Outcome> run_batch(const BatchSettings& settings, std::span<const Entry> entries,
                               std::span<const std::unique_ptr<Backend>> devices, const Log& log,
                               const std::stop_token& stop);

}  // namespace framelane::batch
