// What the camera did between two frames, as far as thumbnails show it.
#pragma once

#include <memory>

#include "pipeline/tracking/thumbnail.hpp"

namespace framelane::tracking {

struct CameraMove {
    Point shift;  ///< Of the background, in source pixels.
    bool is_cut = false;
    bool is_hard_cut = false;  ///< It leads straight from one scene to another, unlike a flash or a fade.
};

class CameraMotionEstimator {
public:
    /// Call it for each frame in order. Without a thumbnail, the camera is taken to stand still.
    CameraMove follow(const std::shared_ptr<const Thumbnail>& now);

private:
    std::shared_ptr<const Thumbnail> last_;
    /// Shots on either side of a fade are compared with each other.
    std::shared_ptr<const Thumbnail> last_textured_;
};

}  // namespace framelane::tracking
