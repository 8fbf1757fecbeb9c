#pragma once

#include <mutex>
#include <vector>

#include "pipeline/base/log.hpp"

namespace framelane {

/// Keeps the warnings of one run for its summary, because among many runs they scroll away.
class WarningRecord {
public:
    /// A log that passes everything on to `log`. The record must outlive it.
    Log recording(const Log& log) {
        const auto warn = [this, pass_on = log.warn](const std::string& line) {
            keep(line);
            pass_on(line);
        };
        return {warn, log.note};
    }

    std::vector<std::string> warnings() const {
        const std::lock_guard lock(mutex_);
        return warnings_;
    }

private:
    void keep(const std::string& line) {
        constexpr size_t most = 50;  // A camera may drop out any number of times.
        const std::lock_guard lock(mutex_);
        if (warnings_.size() < most) warnings_.push_back(line);
    }

    mutable std::mutex mutex_;
    std::vector<std::string> warnings_;
};

}  // namespace framelane
