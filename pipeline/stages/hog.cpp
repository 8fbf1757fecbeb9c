#include <limits>

#include "pipeline/detection/grouping.hpp"
#include "pipeline/detection/hog_details.hpp"
#include "pipeline/detection/hog_model.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Hog {
    static constexpr StageInfo info{
        .name = "hog",
        .group = "Detection",
        .help = "Finds people, or whatever the model knows, at every size. Adds them to the detections.",
        .reports = "`levels` and `windows` searched, and `hits` before grouping"};

    enum class Boxes : uint8_t { tight, window };
    std::string model = "opencv";
    double threshold = 0.8, min_height = 0, max_height = 0, scale = 1.05;
    int padding = 16;
    Grouping grouping = Grouping::nms;
    double overlap = 0.3;
    Boxes boxes = Boxes::tight;

    static void declare(Params<Hog>& params) {
        constexpr double any = std::numeric_limits<double>::infinity();
        params.add(&Hog::model, {.name = "model",
                                 .help = "`opencv` is OpenCV's default people detector.",
                                 .choices = {"opencv"}});
        params.add(&Hog::threshold, {.name = "threshold",
                                     .help = "The least score. Lower finds more, and more that is wrong.",
                                     .limits = {-any, any},
                                     .slider = {-1, 3}});
        params.add(
            &Hog::min_height,
            {.name = "min_height",
             .help = "Of the object. Halving it costs four times the work. 0 takes a twelfth of the picture, "
                     "but enlarges at most twice.",
             .unit = "source px",
             .limits = {0, max_side},
             .slider = {0, 400}});
        params.add(&Hog::max_height, {.name = "max_height",
                                      .help = "Of the object. 0 takes the whole picture.",
                                      .unit = "source px",
                                      .limits = {0, 1e6},
                                      .slider = {0, 1080}});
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
                    .help = "For `nms`: the most that two kept boxes overlap, as intersection over union.",
                    .limits = {0, 1}});
        params.add(&Hog::boxes, {.name = "boxes",
                                 .help = "Around the object, or the whole window with its margin.",
                                 .choices = {"tight", "window"}});
    }

    void prepare() {
        if (max_height > 0 && max_height < min_height)
            throw UsageError("max_height must be 0 or at least min_height");
        model_ = std::make_shared<const HogModel>(load_hog_model(model));
    }

    void run(Step& step) {
        const Mapping map = step.mapping();
        if (!pyramid_ || pyramid_->picture != step.frame.size() || planned_scale_ != map.scale_y)
            plan(step, map);
        std::optional<HogScan> scan;
        const auto least = static_cast<float>(std::clamp(threshold, -1e30, 1e30));
        if (scanner_) scan = start_hog_scan(step.backend, *scanner_, *pyramid_, step.luma(), least);
        step.then([this, scan, map, luma = step.luma(), pyramid = pyramid_](Step& done) {
            if (done.keeps_details && scan)
                done.frame.hog = std::make_shared<const HogDetails>(
                    HogDetails{luma, map, pyramid, scan->scores, scan->threshold, model_->object});
            const auto hits = scan ? collect_hits(done.backend, *scan) : std::vector<HogHit>{};
            add_detections(done.frame, hits, *pyramid, map);
            done.report("levels", int64_t{std::ssize(pyramid->levels)});
            done.report("windows", int64_t{pyramid->windows});
            done.report("hits", int64_t{std::ssize(hits)});
        });
    }

private:
    void plan(Step& step, const Mapping& map) {
        const Size size = step.frame.size();
        const double object = model_->object.height,
                     most = max_height > 0 ? max_height / map.scale_y : size.height;
        double least = min_height > 0 ? min_height / map.scale_y : std::max(size.height / 12.0, object / 2);
        if (max_height > 0) least = std::min(least, most);
        least = std::max(least, 1e-3);  // Still far too many pixels, but not too many levels to list.
        std::vector<double> scales;
        for (int level = 0; least * std::pow(scale, level) <= most * (1 + 1e-9); ++level)
            scales.push_back(least / object * std::pow(scale, level));

        auto pyramid = std::make_shared<const HogPyramid>(
            HogPyramid::make(size, model_->classifier.window, scales, padding));
        scanner_ =
            pyramid->levels.empty() ? nullptr : step.backend.make_hog_scanner(*pyramid, model_->classifier);
        pyramid_ = std::move(pyramid);
        planned_scale_ = map.scale_y;
    }

    void add_detections(Frame& frame, std::span<const HogHit> hits, const HogPyramid& pyramid,
                        const Mapping& map) const {
        const Box window = box_of(model_->classifier.window);
        // Suppression compares the objects' boxes and OpenCV's grouping the windows, whichever are reported.
        const Box compared = grouping == Grouping::opencv ? window : model_->object;
        std::vector<ScoredBox> found;
        found.reserve(hits.size());
        for (const HogHit& hit : hits) {
            const HogWindow place = pyramid.locate(hit.window);
            const Mapping level =
                Mapping{}.showing(box_of(pyramid.picture), pyramid.levels[place.level].size);
            found.push_back({level.to_source({place.x + compared.x, place.y + compared.y, compared.width,
                                              compared.height}),
                             hit.score});
        }
        for (const ScoredBox& kept : group(std::move(found), grouping, overlap)) {
            const double scale_x = kept.box.width / compared.width,
                         scale_y = kept.box.height / compared.height;
            const Mapping from_window{scale_x, scale_y, kept.box.x - compared.x * scale_x,
                                      kept.box.y - compared.y * scale_y};
            const Box box =
                intersection(from_window.to_source(boxes == Boxes::tight ? model_->object : window),
                             box_of(pyramid.picture));
            if (std::min(box.width, box.height) >= 0.5)
                frame.detections.push_back({map.to_source(box), kept.score, model_->label});
        }
    }

    std::shared_ptr<const HogModel> model_;
    std::shared_ptr<const HogPyramid> pyramid_;
    std::unique_ptr<HogScanner> scanner_;
    double planned_scale_ = 0;
};

template const StageType& type_of<Hog>();

}  // namespace framelane::stages
