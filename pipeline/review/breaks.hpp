// Finds where a track may pass from one person to another, so that a keep can end there.
#pragma once

#include <deque>
#include <map>

#include "pipeline/review/analysed_frame.hpp"
#include "pipeline/tracking/tracker.hpp"

namespace framelane::review {

/// It compares how each track looks in the seconds before and after a moment. Whoever passes behind something
/// looks as before afterwards, and so has no break. docs/accuracy.md has the figures.
class BreakFinder {
public:
    /// Call it for each frame in order. It returns the breaks that are settled by now, which lie some seconds
    /// back.
    std::vector<Break> add(const FrameFacts& frame, const tracking::TrackerDetails& details);
    /// Returns the rest, once no frame follows.
    std::vector<Break> finish();

    struct Sighting {
        int64_t frame;
        double time;
        Box box;
        tracking::Appearance appearance;
        double step;  ///< How far the appearance is from that of the sighting before.
    };

private:
    struct History {
        std::deque<Sighting> sightings;
        size_t judged =
            1;  ///< No break lies before the sightings up to here, beyond those that were returned.
        std::optional<Span> open;  ///< A break that the next sighting may lengthen.
    };

    /// All that tell of one transition.
    struct Windows {
        tracking::Transition::Kind kind;
        int64_t shortest;  ///< The length of the best.
        Span frames;       ///< Of those about as short.
        double end_time;
    };

    void note(const FrameFacts& frame, const tracking::Transition& transition);
    void settle_before(double time, std::vector<Break>& found);

    std::map<int64_t, History> tracks_;
    std::deque<Windows> transitions_;
};

}  // namespace framelane::review
