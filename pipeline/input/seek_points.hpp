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

struct Landmark {
    KeyPacket packet;
    int64_t index = 0;
    double time = 0;
    double clock_offset = 0;  ///< Of the `Timeline` there.
};

/// The first frame that is shown at `time` or later, and whose number is at least `index`.
struct SeekTarget {
    double time = 0;
    int64_t index = 0;
};

class Landmarks {
public:
    void add(const Landmark& landmark) {
        constexpr int least_distance = 8;  // Or a file of key frames only would need one for each.
        const auto after = std::ranges::upper_bound(known_, landmark.index, {}, &Landmark::index);
        if (after == known_.begin() || landmark.index - after[-1].index >= least_distance)
            known_.insert(after, landmark);
    }

    /// Null if there is none.
    const Landmark* last_before(SeekTarget target) const {
        const auto after = std::ranges::partition_point(known_, [&](const Landmark& landmark) {
            return landmark.index <= target.index || landmark.time <= target.time;
        });
        return after == known_.begin() ? nullptr : &after[-1];
    }

private:
    std::vector<Landmark> known_;
};

}  // namespace framelane
