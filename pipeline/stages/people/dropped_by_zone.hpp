#pragma once

#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::stages {

/// What zones attach to a frame, so that a line can tell why it counts nothing.
struct DroppedByZone {
    std::vector<Detection> detections;
};

}  // namespace framelane::stages
