#pragma once

#include <deque>
#include <functional>

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Reads a stream's packets a little ahead, to tell where it can be cut into segments that decode apart.
class Splitter {
public:
    /// The longest that a frame is held back for reordering, with room to spare.
    static constexpr size_t look_ahead = 32;

    /// `read` gives marked packets, and null at the end.
    explicit Splitter(std::function<AvPacket()> read) : read_(std::move(read)) {}

    /// Whether a segment can begin with the next packet. If so, the next two may be called.
    bool can_cut();
    /// How many packets from that one on the segment before needs as well. In an open GOP, some that follow a
    /// key frame are shown before it.
    size_t overlap() const;
    const AVPacket& peek(size_t i) const { return *ahead_[i]; }
    /// Null at the end.
    AvPacket take();

private:
    void fill();

    std::function<AvPacket()> read_;
    std::deque<AvPacket> ahead_;
    bool has_ended_ = false;
    size_t stamped_in_a_row_ = 0;
    int64_t latest_pts_ = INT64_MIN;
};

}  // namespace framelane
