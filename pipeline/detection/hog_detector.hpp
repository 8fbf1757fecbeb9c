#pragma once

#include "pipeline/detection/grouping.hpp"
#include "pipeline/detection/hog_details.hpp"
#include "pipeline/detection/hog_model.hpp"

namespace framelane {

/// The `hog` stage explains each.
struct HogSettings {
    enum class Boxes : uint8_t { tight, window };

    double threshold = 0.8, min_height = 0, max_height = 0, scale = 1.05;
    int padding = 32;
    Grouping grouping = Grouping::nms;
    double overlap = 0.3;
    Boxes boxes = Boxes::tight;
};

/// From a picture to detections, for the `hog` stage and for training. It keeps to one backend.
class HogDetector {
public:
    struct Search {
        HogDetails details;
        std::optional<HogScan> scan;  ///< None if no window fits the picture.
    };

    HogDetector(std::shared_ptr<const HogModel> model, const HogSettings& settings)
        : model_(std::move(model)), settings_(settings) {}

    const std::string& label() const { return model_->label; }

    /// Enqueues the work.
    Search start(Backend& backend, const Picture& luma, const Mapping& mapping);
    /// Once that is done: the windows that reach the threshold, in the picture's pixels.
    std::vector<ScoredBox> windows(Backend& backend, const Search& search) const;
    /// In source pixels, the best first.
    std::vector<Detection> detections(std::vector<ScoredBox> windows, const Search& search) const;
    Box object_in(const Box& window) const;

private:
    void plan(Backend& backend, Size size, const Mapping& mapping);
    float least_score() const;
    Box window_around(const Box& object) const;

    std::shared_ptr<const HogModel> model_;
    HogSettings settings_;
    std::shared_ptr<const HogPyramid> pyramid_;
    std::unique_ptr<HogScanner> scanner_;
    std::optional<PeakJudge> judge_;
    double planned_scale_ = 0;
};

}  // namespace framelane
