// Follows detections by their pixels, backwards and forwards, through frames in which the detector misses
// them.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "pipeline/tracking/miniature.hpp"

namespace framelane::tracking {

class Traces {
public:
    struct Input {
        int64_t frame;
        double time;
        /// Null where the frame has none, which ends every trace.
        std::shared_ptr<const Miniature> miniature;
        Point camera_shift;
        bool follows_cut;
        /// Each starts a trace, or renews one.
        std::vector<Detection> wanted;
        /// A trace inside one of these lasts for as long as it can be followed.
        std::vector<Box> bearers;
    };

    /// It goes back by up to `lead` frames. Otherwise a trace ends `patience` seconds after its last
    /// detection.
    void advance(const Input& input, int lead, double patience);

    /// The id of the trace that lies there in that frame, or 0.
    int64_t id_at(const Box& box, int64_t frame) const;
    std::optional<Box> box_of(int64_t id, int64_t frame) const;
    /// Whether it ended at the picture's edge before that frame, or began there after it.
    bool is_out_of_view(int64_t id, int64_t frame) const;
    /// Where the traces are that were not detected in that frame.
    std::vector<Detection> missed(int64_t frame) const;

private:
    struct Place {
        Box box;
        bool is_detected = false;
    };

    struct Trace {
        int64_t id;
        Detection detection;
        int64_t first;
        std::vector<Place> places;
        double seen_at;
        /// It is matched with this for as long as it looks the same, since errors add up from frame to frame.
        Likeness anchor;
        bool has_entered = false, has_left = false;

        int64_t last() const { return first + std::ssize(places) - 1; }
        const Place* at(int64_t frame) const;
    };

    struct Moment {
        std::shared_ptr<const Miniature> miniature;
        Point camera_shift;
    };

    /// From `moments_[index]` to its neighbour. `behind` is where it was on the other side, if that is known.
    std::optional<Box> step(size_t index, int direction, const Box& box, const Place* behind) const;
    /// Whether one more step like the last takes it out of the picture.
    bool runs_off(const Box& box, const Place* behind) const;
    std::optional<Box> follow_on(Trace& trace) const;
    void follow_back(Trace& trace) const;

    std::deque<Moment> moments_;  // Of this shot, up to the present frame.
    std::vector<Trace> traces_;
    int64_t last_id_ = 0;
};

}  // namespace framelane::tracking
