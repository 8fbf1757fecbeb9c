#pragma once

#include <span>

#include "pipeline/detection/other_classes.hpp"

namespace framelane::tracking {

/// Those of the other classes that may be a person or vehicle under a wrong name, one for each place. What
/// may be a car from above is labelled `car`, and a train `truck`. The rest get no label, and can only
/// continue a track.
///
/// `kept` are the frame's detections, of which those with `start_score` need no second opinion.
std::vector<Detection> misnamed_among(const OtherClasses& others, std::span<const Detection> kept,
                                      double start_score, Size picture);

}  // namespace framelane::tracking
