#pragma once

#include "pipeline/base/names.hpp"

namespace framelane {

/// What one stage hides, with its parameters as they are set.
struct Hiding {
    Names classes;        ///< Of the detections. Without any, it hides all.
    int hold = 0;         ///< For how many frames a cover lasts before and after its detection.
    bool motion = false;  ///< It also hides whatever moves, and so needs no detector.
    double padding = 0;
    bool is_ellipse = false;
};

}  // namespace framelane
