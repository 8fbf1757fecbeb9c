#pragma once

#include <algorithm>
#include <deque>

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// A new connection to a live playlist begins some segments back. This tells which video packets came before.
class RepeatFilter {
public:
    /// A playlist that `has_ended` meanwhile is read from its very start.
    void reconnect(bool has_ended) {
        is_catching_up_ = !seen_.empty();
        has_ended_ = has_ended;
    }

    /// Of the last packet that was new.
    int64_t last_dts() const { return last_dts_; }

    bool is_repeat(const AVPacket& packet) {
        // Times alone would not do: a source that was restarted uses the same ones for other footage. The
        // length is left out, because an outage may have cut the packet short.
        const std::string_view start(reinterpret_cast<const char*>(packet.data), std::min(packet.size, 256));
        const std::pair print(packet.dts, std::hash<std::string_view>()(start));
        is_catching_up_ =
            is_catching_up_ && (has_ended_ ? packet.dts <= last_dts_ : std::ranges::count(seen_, print) > 0);
        if (is_catching_up_) return true;
        seen_.push_back(print);
        if (seen_.size() > remembered) seen_.pop_front();
        last_dts_ = packet.dts;
        return false;
    }

private:
    static constexpr size_t remembered = 8192;  ///< Over two minutes at 60 frames a second.

    std::deque<std::pair<int64_t, size_t>> seen_;
    int64_t last_dts_ = AV_NOPTS_VALUE;
    bool is_catching_up_ = false, has_ended_ = false;
};

}  // namespace framelane
