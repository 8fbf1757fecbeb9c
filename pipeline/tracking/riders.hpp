// Detectors see a cyclist as a person and a bicycle, each with a track of its own.
#pragma once

#include <span>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::tracking {

/// Which people ride which bicycles and motorcycles.
class Riders {
public:
    /// Takes the detections of the next frame. Each has a track.
    void advance(std::span<const Detection> detections, double time);

    /// The other tracks that travel as one with this one: its cycle, or those who sit on that.
    std::vector<int64_t> companions_of(int64_t track) const;
    /// Its cycle's, if it rides one.
    const std::string& label_of(const Detection& detection) const;

private:
    struct Ride {
        int64_t person, cycle;
        std::string label;
        Point person_start, cycle_start;
        double seen_at;
        /// Until they have moved together, it may be somebody who passes a bicycle.
        bool is_sure = false;
    };

    std::vector<Ride> rides_;  // A person has several where the track of the cycle breaks.
};

}  // namespace framelane::tracking
