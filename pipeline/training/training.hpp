// Making a detector: a HOG template with hard negatives, then a forest that judges its peaks.
#pragma once

#include "pipeline/detection/hog_model.hpp"
#include "pipeline/evaluation/metrics.hpp"
#include "pipeline/training/scenes.hpp"

namespace framelane::training {

struct Settings {
    // Either labelled frames, or positives; negatives go with both.
    std::string input;
    LabelSource labels;
    std::filesystem::path positives, negatives;
    std::optional<Box> object;  ///< In each positive.

    std::string label;  ///< Without one, the class that is learnt, or "object".
    std::string origin;
    unsigned seed = 1;
    int trees = 1024, threads = 0;
    double hold_out = 0.1;
    /// Gets what is being done, and how much of that is finished.
    std::function<void(std::string_view, double)> on_progress = [](std::string_view /*step*/,
                                                                   double /*fraction*/) {};
};

struct Outcome {
    HogModel model;
    size_t objects = 0;  ///< That it learnt from.
    std::optional<evaluation::Metrics> validation;
};

/// On the CPU. The same settings give the same model with any number of threads. Throws `Error` that says
/// what is wrong with the data, or `Interrupted`.
Outcome train_detector(const Settings& settings, const Log& log, const std::stop_token& stop);

}  // namespace framelane::training
