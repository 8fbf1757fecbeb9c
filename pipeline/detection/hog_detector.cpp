#include "pipeline/detection/hog_detector.hpp"

#include <limits>

namespace framelane {
namespace {

/// Where `part` comes to lie if `whole` is moved and stretched to `placed`.
Box moved_with(const Box& part, const Box& whole, const Box& placed) {
    const double scale_x = placed.width / whole.width, scale_y = placed.height / whole.height;
    return {placed.x - whole.x * scale_x + part.x * scale_x, placed.y - whole.y * scale_y + part.y * scale_y,
            part.width * scale_x, part.height * scale_y};
}

}  // namespace

void HogDetector::plan(Backend& backend, Size size, const Mapping& mapping) {
    const double object = model_->object.height,
                 most = settings_.max_height > 0 ? settings_.max_height / mapping.row_height() : size.height;
    double least = settings_.min_height > 0 ? settings_.min_height / mapping.row_height()
                                            : std::max(size.height / 12.0, object / 2);
    if (settings_.max_height > 0) least = std::min(least, most);
    least = std::max(least, 1e-3);  // Still far too many pixels, but not too many levels to list.
    std::vector<double> scales;
    for (int level = 0; least * std::pow(settings_.scale, level) <= most * (1 + 1e-9); ++level)
        scales.push_back(least / object * std::pow(settings_.scale, level));

    const Size window = model_->classifier.window;
    auto pyramid =
        std::make_shared<const HogPyramid>(HogPyramid::make(size, window, scales, settings_.padding));
    scanner_ = pyramid->levels.empty() ? nullptr : backend.make_hog_scanner(*pyramid, model_->classifier);
    if (scanner_ && model_->forest) judge_.emplace(backend, *pyramid, window, *model_->forest);
    pyramid_ = std::move(pyramid);
    planned_scale_ = mapping.row_height();
}

float HogDetector::least_score() const {
    return static_cast<float>(std::clamp(settings_.threshold, -1e30, 1e30));
}

HogDetector::Search HogDetector::start(Backend& backend, const Picture& luma, const Mapping& mapping) {
    if (!pyramid_ || pyramid_->picture != luma.size || planned_scale_ != mapping.row_height())
        plan(backend, luma.size, mapping);
    const float least = least_score();
    Search search{{luma,
                   mapping,
                   pyramid_,
                   {},
                   model_->forest ? model_->forest->least_peak + 1 : least,
                   model_->object}};
    if (!scanner_) return search;
    search.scan = start_hog_scan(backend, *scanner_, *pyramid_, luma,
                                 judge_ ? std::numeric_limits<float>::infinity() : least);
    if (judge_) judge_->judge(backend, luma, least, *search.scan);
    search.details.scores = search.scan->scores;
    return search;
}

std::vector<ScoredBox> HogDetector::windows(Backend& backend, const Search& search) const {
    if (!search.scan) return {};
    const HogPyramid& pyramid = *search.details.pyramid;
    const std::vector<HogHit> hits = collect_hits(backend, *search.scan);
    std::vector<ScoredBox> found(hits.size());
    std::ranges::transform(hits, found.begin(), [&](const HogHit& hit) {
        const HogWindow place = pyramid.locate(hit.window);
        const Size window = model_->classifier.window;
        // A general `Mapping` for each of hundreds of hits would add a twentieth to a frame's time on a GPU.
        const Size level = pyramid.levels[place.level].size;
        const double scale_x = 1.0 * pyramid.picture.width / level.width;
        const double scale_y = 1.0 * pyramid.picture.height / level.height;
        return ScoredBox{
            {place.x * scale_x, place.y * scale_y, window.width * scale_x, window.height * scale_y},
            hit.score};
    });
    return found;
}

Box HogDetector::object_in(const Box& window) const {
    return moved_with(model_->object, box_of(model_->classifier.window), window);
}

Box HogDetector::window_around(const Box& object) const {
    return moved_with(box_of(model_->classifier.window), model_->object, object);
}

std::vector<Detection> HogDetector::detections(std::vector<ScoredBox> windows, const Search& search) const {
    // Suppression compares the objects' boxes and OpenCV's grouping the windows, whichever are reported.
    const bool suppresses = settings_.grouping == Grouping::nms;
    if (suppresses)
        for (ScoredBox& hit : windows) hit.box = object_in(hit.box);
    windows = suppresses && model_->forest ? suppress_and_blend(std::move(windows), settings_.overlap)
                                           : group(std::move(windows), settings_.grouping, settings_.overlap);

    std::vector<Detection> found;
    for (const ScoredBox& kept : windows) {
        const Box window = suppresses ? window_around(kept.box) : kept.box;
        const Box box =
            intersection(settings_.boxes == HogSettings::Boxes::tight ? object_in(window) : window,
                         box_of(search.details.luma.size));
        if (std::min(box.width, box.height) >= 0.5 && kept.score >= least_score())
            found.push_back({search.details.mapping.to_source(box), kept.score, model_->label});
    }
    return found;
}

}  // namespace framelane
