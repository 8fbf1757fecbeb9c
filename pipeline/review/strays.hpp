// Detections that are hidden although no track took them.
#pragma once

#include "pipeline/review/analysis.hpp"

namespace framelane::review {

/// A detection, and the frame of the analysis that has it.
struct DetectionAt {
    int64_t frame = 0;
    Detection detection;
};

std::vector<Detection> strays_in(const AnalysedFrame& frame);

/// That stray, and those of its kind that come again and again in its place. It does not follow one that
/// moves away, which could be somebody who passes.
std::vector<DetectionAt> recurrences_of(const DetectionAt& stray, const Analysis& analysis);

}  // namespace framelane::review
