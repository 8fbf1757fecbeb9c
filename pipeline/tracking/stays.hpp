// Who is in a zone and for how long, and whether that is too many. Boxes jitter and blink, and neither may
// make an event.
#pragma once

#include <map>
#include "pipeline/frame/scene_event.hpp"

namespace framelane::tracking {

class Stays {
public:
    enum class Place : uint8_t { inside, at_border, outside };

    struct Sighting {
        const Detection* detection;  ///< It has a track.
        Place place;
    };

    /// Call it for each frame. A `loiter` of 0 allows any stay.
    void advance(const SourceFrame& frame, std::span<const Sighting> sightings, double loiter,
                 std::vector<SceneEvent>& events);
    /// How many stays have not ended.
    std::map<std::string, int64_t> by_label() const;

    /// For everybody who has not been said to leave yet.
    std::vector<SceneEvent> closing_events() const;

private:
    struct Stay {
        int64_t track;  ///< Its events all have the id that it began with.
        std::string label;
        double since = 0, until = 0;  ///< The start of its first frame inside, and the end of its last.
        int64_t followed = track;     ///< The track that it goes by now.
        Box box;                      ///< Where that was last seen inside.
        /// It has not moved away from this box since that time.
        Box rest;
        double resting_since = 0;
        bool has_loitered = false;

        bool stands_still() const;
        SceneEvent event(SceneEvent::Type type) const;
    };

    Stay* stay_for(const Detection& detection, std::span<const Sighting> sightings);

    std::vector<Stay> stays_;
    double now_ = 0;  // The end of the last frame.
};

class Crowding {
public:
    /// Call it for each frame. Returns whether `is_crowded` has changed.
    bool advance(const SourceFrame& frame, bool is_over_limit);
    bool is_crowded() const { return is_crowded_; }

private:
    bool is_crowded_ = false;
    double doubt_ = 0;  // The seconds that speak against the present state, less those for it.
    std::optional<double> last_time_;
};

}  // namespace framelane::tracking
