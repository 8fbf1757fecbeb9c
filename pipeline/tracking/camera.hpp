// What the camera did between two frames, as far as thumbnails show it.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "pipeline/frame/mapping.hpp"

namespace framelane::tracking {

struct Thumbnail {
    static constexpr Size size{64, 36};

    /// Each level less the mean around it, so that a change of exposure matters little.
    struct Detail {
        std::array<int16_t, size.area()> values{};
        bool is_textured = false;
    };

    /// `gray` has `size` and is in host memory. `to_source` is its mapping.
    Thumbnail(ConstPixels gray, const Mapping& to_source, std::span<const Detection> detections);

    Mapping mapping;
    int mean_level = 0;
    /// The background leaves the detections out, since they move by themselves.
    Detail whole, background;
};

struct CameraMove {
    Point shift;  ///< Of the background, in source pixels.
    bool is_cut = false;
};

class Camera {
public:
    /// Call it for each frame in order. Without a thumbnail, the camera is taken to stand still.
    CameraMove follow(const std::shared_ptr<const Thumbnail>& now);

private:
    std::shared_ptr<const Thumbnail> last_;
    /// Shots on either side of a fade are compared with each other.
    std::shared_ptr<const Thumbnail> last_textured_;
};

}  // namespace framelane::tracking
