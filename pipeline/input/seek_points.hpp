// Places in a file where decoding can begin and the frame's number is known. Containers' own indexes do not
// tell the number, so these are noted while the file is read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace framelane {

struct KeyPacket {
    int64_t pts = 0, dts = 0, position = -1;
};

struct SeekPoint {
    KeyPacket packet;
    int64_t index = 0;
    double time = 0;
    double clock_offset = 0, paused = 0;  ///< Of the `Timeline` there.
};

/// The first frame that is shown at `time` or later, and whose number is at least `index`.
struct SeekTarget {
    double time = 0;
    int64_t index = 0;
};

class SeekPoints {
public:
    void add(const SeekPoint& seek_point) {
        constexpr int least_distance = 8;  // Or a file of key frames only would need one for each.
        const auto after = std::ranges::upper_bound(known_, seek_point.index, {}, &SeekPoint::index);
        if (after == known_.begin() || seek_point.index - after[-1].index >= least_distance)
            known_.insert(after, seek_point);
    }

    /// Null if there is none.
    const SeekPoint* last_before(SeekTarget target) const {
        const auto after = std::ranges::partition_point(known_, [&](const SeekPoint& seek_point) {
            return seek_point.index <= target.index || seek_point.time <= target.time;
        });
        return after == known_.begin() ? nullptr : &after[-1];
    }

private:
    std::vector<SeekPoint> known_;
};

}  // namespace framelane
