#pragma once

#include <fmt/format.h>

#include <chrono>
#include <set>
#include <utility>

#include "pipeline/base/log.hpp"

namespace framelane {

/// A time during which a live input or a receiver is away: what the user is told of it, and how soon to try
/// again.
class Outage {
public:
    Outage(std::string name, Log log) : name_(std::move(name)), log_(std::move(log)) {}

    /// Says each reason once, because a new one may need the user: a password that is now refused, say.
    void report(std::string reason) {
        constexpr size_t most_reasons = 10;
        if (reason.starts_with(name_ + ": ")) reason.erase(0, name_.size() + 2);
        if (told_.size() == most_reasons || !told_.insert(reason).second) return;
        log_.warn(
            fmt::format("{}: {}; {}", name_, reason, told_.size() == 1 ? "reconnecting" : "still trying"));
    }

    bool was_reported() const { return !told_.empty(); }

    std::chrono::milliseconds next_pause() {
        return std::exchange(pause_, std::min(2 * pause_, std::chrono::milliseconds(1000)));
    }

    void report_end(double seconds) const {
        if (was_reported()) log_.warn(fmt::format("{}: back after {:.1f} s", name_, seconds));
    }

private:
    std::string name_;
    Log log_;
    std::set<std::string> told_;
    std::chrono::milliseconds pause_{50};
};

}  // namespace framelane
