// Bringing labels and results to the same frame numbers.
#pragma once

#include "pipeline/labels/dataset.hpp"

namespace framelane::evaluation {

struct Paired {
    labels::BoxFile labels, detections;
};

/// A frame for each labelled picture. Throws `Error` if the results name no files, or none that is labelled.
Paired pair_by_name(const labels::Dataset& dataset, const labels::BoxFile& results,
                    const std::string& results_name, const Log& log);

}  // namespace framelane::evaluation
