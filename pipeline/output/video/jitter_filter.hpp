#pragma once

#include <algorithm>
#include <optional>

#include "pipeline/input/passthrough/passthrough.hpp"

namespace framelane {

/// Tells gaps and drift in a sound's timestamps from mere jitter, which must not be heard. A packet follows
/// straight on the last, unless all of the next few agree that it lies elsewhere.
class JitterFilter {
public:
    explicit JitterFilter(bool looks_ahead = true) : look_ahead_(looks_ahead ? 0.25 : 0) {}

    void push(TimedPacket packet) { ahead_.push_back(std::move(packet)); }

    /// The next packet with its true time, once enough follow it or the sound has `ended`.
    std::optional<TimedPacket> pop(bool ended) {
        double earliest = std::numeric_limits<double>::infinity(), latest = -earliest, length = 0;
        for (const TimedPacket& packet : ahead_) {
            earliest = std::min(earliest, packet.time - length);
            latest = std::max(latest, packet.time - length);
            length += packet.duration;
        }
        if (ahead_.empty() || (!ended && length < look_ahead_ && ahead_.size() < most_packets))
            return std::nullopt;
        TimedPacket packet = std::move(ahead_.front());
        ahead_.pop_front();
        if (end_) packet.time = std::clamp(*end_, earliest, latest);
        end_ = packet.end();
        return packet;
    }

private:
    static constexpr size_t most_packets = 32;

    double look_ahead_;  // In seconds.
    std::deque<TimedPacket> ahead_;
    std::optional<double> end_;
};

}  // namespace framelane
