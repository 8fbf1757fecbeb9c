// Tells a weak detection that comes again and again from one that only flickers.
#pragma once

#include <span>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::tracking {

/// It looks at most this many frames back and ahead.
constexpr int steadiness_reach = 10;

/// The detections of the frames on one side of a frame, the nearest first. They end at a cut.
using Neighbours = std::span<const std::vector<Detection>* const>;

/// In a shot that is too short to tell, such as a still, every detection is steady.
bool is_steady(const Detection& detection, Neighbours before, Neighbours after);

}  // namespace framelane::tracking
