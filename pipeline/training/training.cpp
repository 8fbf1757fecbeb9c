#include "pipeline/training/training.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "kernels/devices.hpp"
#include "pipeline/detection/hog_detector.hpp"
#include "pipeline/evaluation/matching.hpp"
#include "pipeline/training/boosting.hpp"
#include "pipeline/training/examples.hpp"
#include "pipeline/training/linear_svm.hpp"

namespace framelane::training {
namespace {

constexpr size_t least_objects = 10;
constexpr double least_label_height = 12;

// How many examples there are for each object, and at most. The limits bound time and memory.
constexpr size_t template_examples = 8, most_template_examples = 4800, most_hard_negatives = 4000;
constexpr size_t forest_examples = 64, most_forest_examples = 30000, most_forest_negatives = 90000;
constexpr int64_t most_pixels_searched = 100'000'000;

constexpr float least_peak = -1;
// These put a forest's scores on the scale of a template's, so that one threshold suits both.
constexpr double score_per_log_odds = 0.2;
constexpr float forest_bias = -0.2F, template_share = 0.2F;

/// Labels that are too small, or mostly outside their picture, become "don't care".
size_t set_aside_unusable(std::vector<Scene>& scenes) {
    size_t unusable = 0;
    for (Scene& scene : scenes)
        for (Detection& label : scene.labels) {
            const bool is_usable =
                label.box.height >= least_label_height &&
                intersection(label.box, box_of(scene.gray.size)).area() >= 0.7 * label.box.area();
            if (!is_usable && evaluation::is_required(label)) {
                label.score = 0;
                ++unusable;
            }
        }
    return unusable;
}

std::vector<Box> objects_in(std::span<const Scene> scenes) {
    std::vector<Box> boxes;
    for (const Scene& scene : scenes)
        for (const Detection& label : scene.labels)
            if (evaluation::is_required(label)) boxes.push_back(label.box);
    return boxes;
}

/// The object keeps its usual shape, and gets the area of a person in Dalal and Triggs' window unless it is
/// usually far smaller.
HogModel shaped_for(std::vector<Box> boxes) {
    const auto median = [&](auto measure) {
        std::ranges::sort(boxes, {}, measure);
        return std::invoke(measure, boxes[boxes.size() / 2]);
    };
    constexpr double usual_area = 3650, context = 14;
    const double aspect =
        std::clamp(median([](const Box& box) { return box.width / box.height; }), 0.125, 8.0);
    const double height =
                     4 * std::round(std::min(std::sqrt(usual_area / aspect), 2 * median(&Box::height)) / 4),
                 width = std::round(100 * aspect * height) / 100;
    const auto side = [](double object) {
        return hog::cell_size * static_cast<int>(std::lround((object + 2 * context) / hog::cell_size));
    };
    const Size window{side(width), side(height)};
    return {.classifier = {window}, .object = box_around(box_of(window).centre(), width, height)};
}

Size cells_for(Size window) {
    for (double side = patch::samples_per_cell;; side *= 1.02)
        if (const Size cells{static_cast<int>(window.width / side), static_cast<int>(window.height / side)};
            patch::fits(cells))
            return cells;
}

class Trainer {
public:
    Trainer(const Settings& settings, const Log& log, std::stop_token stop)
        : settings_(settings), log_(log), stop_(std::move(stop)), random_(settings.seed) {}

    Outcome run() {
        read_scenes();
        const ExampleMaker maker(*backend_, model_, scenes_);
        fit_with_hard_negatives(maker);
        if (settings_.trees > 0) add_forest(maker);
        return {model_, maker.objects(), validate()};
    }

private:
    void report(std::string_view step, double fraction = 0) const {
        if (stop_.stop_requested()) throw Interrupted();
        settings_.on_progress(step, fraction);
    }

    /// The last are held out, because neighbouring frames are much alike.
    void take(std::vector<Scene> scenes) {
        unusable_ += set_aside_unusable(scenes);
        const auto first_held =
            scenes.end() - static_cast<ptrdiff_t>(settings_.hold_out * static_cast<double>(scenes.size()));
        scenes_.insert(scenes_.end(), scenes.begin(), first_held);
        held_out_.insert(held_out_.end(), first_held, scenes.end());
    }

    void read_scenes() {
        report("Reading the pictures");
        const SceneReader reader{*backend_, log_, stop_};
        if (!settings_.input.empty()) take(reader.labelled(settings_.input, settings_.labels));
        if (!settings_.positives.empty()) take(reader.positives(settings_.positives, settings_.object));
        if (!settings_.negatives.empty()) take(reader.negatives(settings_.negatives));

        const std::vector<Box> boxes = objects_in(scenes_);
        const std::string left_out =
            fmt::format("{} labels are under {} pixels high or mostly outside the picture, and are left out",
                        unusable_, least_label_height);
        if (boxes.size() < least_objects)
            throw Error(
                fmt::format("there are {} objects to learn from, not counting those held out; at least {} "
                            "are needed, and hundreds are better{}",
                            boxes.size(), least_objects, unusable_ > 0 ? ". " + left_out : ""));
        if (unusable_ > 0) log_.warn(left_out);
        model_ = shaped_for(boxes);
        model_.label = settings_.label.empty() ? settings_.labels.only_class : settings_.label;
        if (model_.label.empty()) model_.label = "object";
        model_.origin = settings_.origin;
        least_height_ =
            std::max(std::ranges::min(boxes, {}, &Box::height).height / 2, model_.object.height / 2);
    }

    template <class Use>
    auto search(const Scene& scene, const HogModel& model, const HogSettings& settings, Use use) const {
        HogDetector detector(std::make_shared<HogModel>(model), settings);
        const HogDetector::Search started = detector.start(*backend_, scene.gray, {});
        return use(detector, started, detector.windows(*backend_, started));
    }

    /// The background windows where the template has a peak of at least `least`.
    std::vector<Example> false_peaks(const ExampleMaker& maker, float least, double scale, int64_t pixels,
                                     size_t most) {
        std::vector<const Scene*> searched;
        for (const Scene& scene : scenes_)
            if (scene.is_complete) searched.push_back(&scene);
        const auto all_pixels =
            std::transform_reduce(searched.begin(), searched.end(), int64_t{}, std::plus{},
                                  [](const Scene* scene) { return scene->gray.size.area(); });
        random_.thin(searched, ceil_div(std::ssize(searched) * pixels, all_pixels));

        HogModel peaks_only = model_;
        peaks_only.forest = {{1, 1},
                             least,
                             0,
                             1,
                             std::vector<TreeTest>(Forest::tests_per_tree),
                             std::vector<int16_t>(Forest::leaves_per_tree)};
        const HogSettings settings{.threshold = least, .min_height = least_height_, .scale = scale};
        const auto by_scene = make_many(searched.size(), random_, stop_, [&](size_t i, Random& own) {
            std::vector<Example> found;
            search(*searched[i], peaks_only, settings,
                   [&](const auto& /*detector*/, const auto& /*started*/,
                       const std::vector<ScoredBox>& windows) {
                       for (const ScoredBox& window : windows)
                           if (maker.is_background(*searched[i], window.box))
                               found.push_back({searched[i]->gray, window.box});
                   });
            own.thin(found,
                     ceil_div(4 * most, searched.size()));  // Or a few busy pictures would give them all.
            return found;
        });
        std::vector<Example> all;
        for (const std::vector<Example>& found : by_scene) all.insert(all.end(), found.begin(), found.end());
        random_.thin(all, most);
        return all;
    }

    std::vector<Example> any_background(const ExampleMaker& maker, size_t count) {
        auto examples = make_many(count, random_, stop_,
                                  [&](size_t /*i*/, Random& own) { return maker.background(own); });
        std::erase_if(examples, [](const Example& example) { return !example.gray; });
        if (examples.size() < count / 2)
            throw Error("the labels leave too little background to learn from; add --negatives");
        return examples;
    }

    void fit_with_hard_negatives(const ExampleMaker& maker) {
        constexpr int rounds = 2;
        constexpr std::string_view step = "Fitting the template";
        report(step);
        const Size window = model_.classifier.window;
        const size_t count =
            std::clamp<size_t>(template_examples * maker.objects(), 500, most_template_examples);
        const Descriptors positives = make_many(count, random_, stop_, [&](size_t i, Random& own) {
            return hog_features(maker.positive(object_for(maker, i, count), {3, 3, 0.03}, own), window);
        });
        Descriptors negatives;
        for (int round = 0; round <= rounds; ++round) {
            const std::vector<Example> more = round == 0
                                                  ? any_background(maker, count)
                                                  : false_peaks(maker, -0.8F, 1.2, most_pixels_searched / 2,
                                                                std::min(most_hard_negatives, 2 * count));
            std::ranges::move(
                make_many(more.size(), random_, stop_,
                          [&](size_t i, Random& /*own*/) { return hog_features(more[i], window); }),
                std::back_inserter(negatives));
            report(step, (round + 0.5) / (rounds + 1));
            model_.classifier = fit_template(window, positives, negatives, settings_.seed);
        }
    }

    /// Spreads `count` examples evenly over the objects.
    static size_t object_for(const ExampleMaker& maker, size_t example, size_t count) {
        return example * maker.objects() / count;
    }

    void add_forest(const ExampleMaker& maker) {
        report("Collecting the template's mistakes");
        const size_t positives = std::min(forest_examples * maker.objects(), most_forest_examples),
                     parts = positives * 2 / 3;
        std::vector<Example> negatives =
            false_peaks(maker, least_peak - 0.2F, 1.1, most_pixels_searched, most_forest_negatives);
        // The forest must know plain background too, if the template makes few mistakes.
        std::ranges::move(any_background(maker, positives / 4), std::back_inserter(negatives));

        PatchTable table(cells_for(model_.classifier.window), positives, parts + negatives.size());
        make_many(table.examples, random_, stop_, [&](size_t i, Random& own) {
            const Example example =
                i < positives           ? maker.positive(object_for(maker, i, positives), {4, 5, 0.1}, own)
                : i < positives + parts ? maker.part(object_for(maker, i - positives, parts), own)
                                        : negatives[i - positives - parts];
            table.set(i, patch_features(example, table.cells));
            return 0;
        });
        model_.forest = grow_forest(table, settings_.trees, score_per_log_odds, random_, [&](int trees) {
            report("Growing the forest", 1.0 * trees / settings_.trees);
        });
        model_.forest->least_peak = least_peak;
        model_.forest->bias = forest_bias;

        model_.forest->template_share = template_share;
    }

    std::optional<evaluation::Metrics> validate() {
        if (objects_in(held_out_).empty()) return std::nullopt;
        report("Validating");
        const HogSettings settings{.threshold = -1, .min_height = least_height_};
        const auto found = make_many(held_out_.size(), random_, stop_, [&](size_t i, Random& /*own*/) {
            const Scene& scene = held_out_[i];
            auto boxes = search(
                scene, model_, settings,
                [](const HogDetector& detector, const auto& started, const std::vector<ScoredBox>& windows) {
                    return detector.detections(windows, started);
                });
            // The edge of a positive may well show other objects.
            if (!scene.is_complete)
                std::erase_if(boxes, [&](const Detection& box) {
                    return intersection_over_union(box.box, scene.labels[0].box) < evaluation::least_overlap;
                });
            return boxes;
        });
        labels::BoxFile labels, detections;
        for (int64_t i = 0; i < std::ssize(found); ++i) {
            labels.frames[i] = held_out_[i].labels;
            detections.frames[i] = found[i];
        }
        return evaluation::evaluate(labels, detections);
    }

    const Settings& settings_;
    const Log& log_;
    std::stop_token stop_;
    Random random_;
    /// With one thread it has no state but its pool, so all threads can share it.
    std::unique_ptr<Backend> backend_ = open_cpu_backend(1);
    std::vector<Scene> scenes_, held_out_;
    size_t unusable_ = 0;
    HogModel model_;
    double least_height_ = 0;
};

}  // namespace

Outcome train_detector(const Settings& settings, const Log& log, const std::stop_token& stop) {
    const int cores = tbb::this_task_arena::max_concurrency();
    return tbb::task_arena(settings.threads > 0 ? std::min(settings.threads, cores) : cores).execute([&] {
        return Trainer(settings, log, stop).run();
    });
}

}  // namespace framelane::training
