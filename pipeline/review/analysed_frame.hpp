#pragma once

#include "pipeline/frame/annotations.hpp"
#include "pipeline/frame/report.hpp"

namespace framelane::review {

/// Where a frame lies in its input.
struct FrameFacts {
    int64_t index = 0;
    double time = 0, duration = 0;
    Size size;
};

/// A frame's boxes as `track` left them.
struct AnalysedFrame : FrameFacts {
    std::vector<Detection> detections, unreported;
    std::vector<Detection> dropped;  ///< Too weak to start a track, and taken by none. Nothing hides them.
    bool follows_cut = false;
};

/// What else the analysed stages said of a frame.
struct Remarks {
    std::vector<Report> reports;
    std::vector<Outline> outlines;
};

}  // namespace framelane::review
