#pragma once

#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane {

/// What a detector found of the classes that it was not to keep. It is attached to the frame, because a
/// network often finds a thing in an unusual view and only gets its name wrong.
struct OtherClasses {
    std::vector<Detection> detections;
    bool keeps_cars = false;
};

}  // namespace framelane
