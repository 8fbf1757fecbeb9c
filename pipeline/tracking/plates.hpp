// A number plate is fixed to its vehicle, so the vehicle's box says where it is while it is missed.
#pragma once

#include "pipeline/tracking/traces.hpp"

namespace framelane::tracking {

bool is_plate(std::string_view label);
/// That includes trains, which many a lorry is taken for.
bool bears_plates(std::string_view label);

/// Those that were seen on one vehicle.
class Plates {
public:
    struct Sighting {
        int64_t frame = 0;
        Box vehicle;
        Detection plate;
        int64_t trace = 0;  ///< Its id among the `Traces`, if it is followed by its pixels too.

        /// Where the plate is once the box of its vehicle is `now`, with room for the doubt.
        Box place_on(const Box& now, Size picture) const;
    };

    bool empty() const { return plates_.empty(); }
    /// Frames come in order.
    void add(Sighting sighting, Size picture);
    /// Nobody will ask about an earlier frame.
    void forget_before(int64_t frame);
    /// Where those should be that were not detected in that frame, and that no trace accounts for.
    std::vector<Detection> missed(int64_t frame, const Box& vehicle, Size picture,
                                  const Traces& traces) const;

private:
    std::vector<std::vector<Sighting>> plates_;  // Of each place on the vehicle, oldest first.
};

}  // namespace framelane::tracking
