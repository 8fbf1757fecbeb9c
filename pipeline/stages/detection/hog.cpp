#include "pipeline/detection/hog_detector.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Hog : HogSettings {
    static constexpr StageInfo info{
        .name = "hog",
        .group = "Detection",
        .help = "Finds people, or whatever the model knows, at every size. Adds them to the detections.",
        .reports = "`levels` and `windows` searched, and `hits` before grouping",
        .detects = true,
        .synonyms = "person people pedestrians"};

    std::string model = "people";

    static void declare(Params<Hog>& params) {
        params.add(&Hog::model,
                   {.name = "model",
                    .help = "`people` is ours, and `opencv` is OpenCV's default people detector. A file is "
                            "made by `framelane train` or by OpenCV's HOGDescriptor.",
                    .choices = {built_in_hog_models.begin(), built_in_hog_models.end()},
                    .max_file_bytes = max_model_bytes});
        params.add(&Hog::threshold, {.name = "threshold",
                                     .help = "The least score. Lower finds more, and more that is wrong.",
                                     .limits = any_number,
                                     .slider = {-1, 3}});
        params.add(
            &Hog::min_height,
            {.name = "min_height",
             .help = "Of the object. Halving it costs four times the work. 0 takes a twelfth of the picture, "
                     "but enlarges at most twice.",
             .unit = "source px",
             .limits = {0, max_side},
             .slider = {0, 400},
             .zero = "automatic"});
        params.add(&Hog::max_height, {.name = "max_height",
                                      .help = "Of the object. 0 takes the whole picture.",
                                      .unit = "source px",
                                      .limits = {0, 1e6},
                                      .slider = {0, 1080},
                                      .zero = "automatic"});
        params.add(&Hog::scale, {.name = "scale",
                                 .help = "The step from one size to the next.",
                                 .limits = {1.005, 10},
                                 .slider = {1.02, 1.5}});
        params.add(&Hog::padding,
                   {.name = "padding",
                    .help = "How far a window may overhang the picture, rounded up to a multiple of 8.",
                    .unit = "px",
                    .limits = {0, 256},
                    .slider = {0, 64}});
        params.add(&Hog::grouping, {.name = "grouping",
                                    .help = "Keeps the best of overlapping hits, averages clusters of three "
                                            "or more as OpenCV does, or keeps all.",
                                    .choices = {"nms", "opencv", "none"}});
        params.add(&Hog::overlap,
                   {.name = "overlap",
                    .help = "For `nms`: the most that two kept boxes overlap, as intersection over union. A "
                            "model with a forest keeps those up to 0.5 too, at a lower score.",
                    .limits = {0, 1}});
        params.add(&Hog::boxes, {.name = "boxes",
                                 .help = "Around the object, or the whole window with its margin.",
                                 .choices = {"tight", "window"}});
    }

    void prepare() {
        check_heights(min_height, max_height);
        detector_ = std::make_unique<HogDetector>(load_hog_model(model), *this);
    }

    Vocabulary vocabulary() const { return {{detector_->label()}}; }

    void run(Step& step) const {
        Backend& backend = step.backend();
        step.then([this, &backend,
                   search = detector_->start(backend, step.luma(), step.mapping())](HostStep& done) {
            // The backend is used only if there were more hits than their buffer holds.
            std::vector<ScoredBox> windows = detector_->windows(backend, search);
            done.report("levels", int64_t{std::ssize(search.details.pyramid->levels)});
            done.report("windows", int64_t{search.details.pyramid->windows});
            done.report("hits", int64_t{std::ssize(windows)});
            if (done.keeps_details() && search.scan) done.attach(with_hits(search.details, windows));
            for (Detection& found : detector_->detections(std::move(windows), search))
                done.add(std::move(found));
        });
    }

private:
    HogDetails with_hits(HogDetails details, std::span<const ScoredBox> windows) const {
        for (const auto& [window, score] : windows)
            details.hits.push_back({details.mapping.to_source(detector_->object_in(window)), score});
        std::ranges::sort(details.hits, std::greater{}, &ScoredBox::score);
        return details;
    }

    std::unique_ptr<HogDetector> detector_;
};

template const StageType& type_of<Hog>();

}  // namespace framelane::stages
