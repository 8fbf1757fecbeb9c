// The colours of a detection, which tell tracks apart where their motion does not.
#pragma once

#include <array>
#include <vector>

#include "kernels/backend.hpp"
#include "pipeline/frame/mapping.hpp"

namespace framelane::tracking {

using Appearance = std::array<uint32_t, DescribeAppearance::length>;

/// Readable once the backend has done what was enqueued. It must be kept until then.
struct AppearanceJob {
    Array<Rect> boxes;
    Array<Appearance> appearances;  ///< One for each detection.
};

AppearanceJob describe_appearances(Backend& backend, ConstPixels picture, const Mapping& mapping,
                                   std::span<const Detection> detections);

/// From 0 for equal colours to 1 for black and white.
double difference(const Appearance& a, const Appearance& b);

}  // namespace framelane::tracking
