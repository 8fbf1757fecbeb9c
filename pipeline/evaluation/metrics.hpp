// How good detections are over a whole sequence. docs/accuracy.md defines each measure.
#pragma once

#include "pipeline/labels/box_file.hpp"

namespace framelane::evaluation {

/// What results if only the detections with at least this score are kept.
struct OperatingPoint {
    double threshold = 0, precision = 0, recall = 0, false_per_frame = 0;

    double f1() const { return recall > 0 ? 2 * precision * recall / (precision + recall) : 0; }
};

struct TrackingMetrics {
    double mota = 0, idf1 = 0;
    int64_t id_switches = 0, false_positives = 0, misses = 0;
};

struct ClassMetrics {
    std::string name;
    int64_t labels = 0, detections = 0;
    double average_precision = 0;
};

/// The average precision is the mean over the labels' classes, and all else takes those classes together.
/// Detections of other classes are neither right nor wrong.
struct Metrics {
    int64_t frames = 0, labels = 0, detections = 0;
    double average_precision = 0, log_average_miss_rate = 1, max_recall = 0;
    std::vector<OperatingPoint> curve;   ///< From the highest threshold down.
    std::optional<OperatingPoint> best;  ///< By F1.
    std::vector<ClassMetrics> classes;   ///< Empty if the labels have none.
    /// If every label and detection has an id.
    std::optional<TrackingMetrics> tracking;
};

/// Without `excuses`, a detection on a "don't care" label is wrong. Throws `Error` if no label is required.
Metrics evaluate(const labels::BoxFile& labels, const labels::BoxFile& detections, bool excuses = true);

/// Precision over recall, as an SVG document.
std::string curve_svg(const Metrics& metrics);

}  // namespace framelane::evaluation
