#pragma once

#include "pipeline/detection/other_classes.hpp"
#include "pipeline/frame/annotations.hpp"
#include "pipeline/frame/report.hpp"
#include "pipeline/review/drawn_box.hpp"

namespace framelane::review {

/// Where a frame lies in its input.
struct FrameFacts {
    int64_t index = 0;
    double time = 0, duration = 0;
    Size size;
};

/// A frame's boxes as `track` left them.
struct AnalysedFrame : FrameFacts {
    std::vector<Detection> detections, tentative;
    std::vector<Detection> dropped;  ///< Weak, without a track, and not steady. Nothing hides them.
    bool follows_cut = false;        ///< Of any kind, so that every track ends.
    bool follows_hard_cut = false;
};

/// What the detectors gave `track` for a frame.
struct Findings {
    std::vector<Detection> detections;
    OtherClasses others;
};

/// A place where a track may pass from one person to another.
struct Break {
    /// These frames may show either. After a jump there are none, and `first` is the first of the other
    /// person.
    Span frames;
    int64_t track = every_track;

    static constexpr int64_t every_track = -1;

    bool operator==(const Break&) const = default;
};

/// What else the analysed stages said of a frame.
struct StageResults {
    std::vector<Report> reports;
    std::vector<Outline> outlines;
};

}  // namespace framelane::review
