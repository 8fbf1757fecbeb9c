#pragma once

#include <map>

#include "pipeline/frame/frame.hpp"
#include "pipeline/review/portrait.hpp"

namespace framelane::review {

/// Takes a few portraits of each track, spread over its time, and each where it is seen best.
class PortraitPicker {
public:
    /// Call it for each frame in order.
    void look_at(Frame& frame, Backend& backend);
    /// The portraits of each track whose portraits have changed since the last call.
    std::map<int64_t, Portraits> take_changes();

private:
    struct Pick {
        double time, merit;
        std::shared_ptr<const Portrait> portrait;
    };

    /// The best of each period of a track. Periods double as the track grows.
    struct Picks {
        double start = 0, period = 0.25;
        std::vector<Pick> all;

        bool share_a_period(double a, double b) const;
        void thin_out();
    };

    std::map<int64_t, Picks> tracks_;
    std::vector<int64_t> changed_;
};

}  // namespace framelane::review
