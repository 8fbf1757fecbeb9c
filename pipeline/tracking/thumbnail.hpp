#pragma once

#include <array>
#include <span>

#include "kernels/image.hpp"
#include "pipeline/frame/mapping.hpp"

namespace framelane::tracking {

/// A frame's luma at a size that shows the scene, but hardly the people in it.
struct Thumbnail {
    static constexpr Size size{64, 36};
    static constexpr int mean_radius = 3;

    /// Each level less the mean around it, so that a change of exposure matters little.
    struct Detail {
        std::array<int16_t, size.area()> values{};
        bool is_textured = false;
    };

    /// `gray` has `size` and is in host memory. `to_source` is its mapping.
    Thumbnail(ConstPixels gray, const Mapping& to_source, std::span<const Detection> detections);

    Mapping mapping;
    std::array<uint8_t, size.area()> levels{};
    /// What lies between black bars, or all of it. The bars outlast a cut, so they have no detail.
    Rect scene;
    int mean_level = 0;  ///< Of the scene.
    /// The detail as it is, which mixes as the pictures of a dissolve do, and the sum of its squares.
    Detail relief;
    double energy = 0;
    /// In these, a few strong edges such as a burnt-in clock cannot outvote the scene. The background leaves
    /// the detections out, since they move by themselves.
    Detail whole, background;
};

}  // namespace framelane::tracking
