// What the change between frames says of boxes before a fixed camera.
//
// It only ever judges a box that a detector has proposed. So shadows, rain and leaves, which change the
// picture as much, do not become objects.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include "pipeline/tracking/miniature.hpp"

namespace framelane::tracking {

class Movement {
public:
    /// `occupied` holds all that was detected, which may move although the camera does not.
    void advance(const std::shared_ptr<const Miniature>& frame, double time,
                 std::span<const Detection> occupied);

    /// Never so while the camera moves.
    bool moves(const Box& box) const;
    /// Where that has moved to, near where it is expected. Nothing if it stands still or cannot be seen.
    std::optional<Box> find(const Likeness& likeness, const Box& expected) const;

private:
    struct Moment {
        double time;
        std::shared_ptr<const Miniature> frame;
    };

    bool has_changed(int x, int y) const;

    std::deque<Moment> moments_;  // The first is compared with the last.
    double gain_ = 1;
    bool is_camera_fixed_ = false;
};

}  // namespace framelane::tracking
