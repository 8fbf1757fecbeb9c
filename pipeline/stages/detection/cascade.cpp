#include <fmt/format.h>

#include "pipeline/base/assets.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/opencv_files.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Cascade {
    static constexpr StageInfo info{.name = "cascade",
                                    .group = "Detection",
                                    .help =
                                        "Finds faces, or whatever an LBP cascade of OpenCV's knows. A score "
                                        "is the number of hits in the group.",
                                    .reports = "`windows` searched, and `hits` before grouping",
                                    .detects = true,
                                    .synonyms = "haar faces"};

    static constexpr std::array<std::string_view, 1> built_in{"faces"};
    std::string model = "faces";
    int min_neighbors = 3;
    double min_height = 0, max_height = 0, scale = 1.1;

    static void declare(Params<Cascade>& params) {
        params.add(&Cascade::model, {.name = "model",
                                     .help = "`faces` is OpenCV's lbpcascade_frontalface.xml.",
                                     .choices = {built_in.begin(), built_in.end()},
                                     .max_file_bytes = max_model_bytes});
        params.add(&Cascade::min_neighbors,
                   {.name = "min_neighbors",
                    .help = "A group needs more hits than this. 0 keeps every hit, ungrouped.",
                    .limits = {0, 10000},
                    .slider = {0, 20}});
        params.add(&Cascade::min_height, {.name = "min_height",
                                          .help = "Of the object. The picture is enlarged only if this is "
                                                  "below the cascade's window, which 0 takes.",
                                          .unit = "source px",
                                          .limits = {0, max_side},
                                          .slider = {0, 400},
                                          .zero = "automatic"});
        params.add(&Cascade::max_height, {.name = "max_height",
                                          .help = "Of the object. 0 takes the whole picture.",
                                          .unit = "source px",
                                          .limits = {0, 1e6},
                                          .slider = {0, 1080},
                                          .zero = "automatic"});
        params.add(&Cascade::scale, {.name = "scale",
                                     .help = "The step from one size to the next.",
                                     .limits = {1.005, 10},
                                     .slider = {1.02, 1.5}});
    }

    void prepare() {
        check_heights(min_height, max_height);
        const std::filesystem::path file = find_model(model, built_in, ".xml");
        label_ = lowercase(file.filename().string()).find("face") != std::string::npos ? "face" : "object";
        model_ = load_shared<CascadeModel>(file, [](const std::filesystem::path& path) {
            const std::string text = read_text_file(path, max_model_bytes);
            try {
                return parse_opencv_cascade(text);
            } catch (const Error& error) {
                throw Error(path.string() + ": " + error.what());
            }
        });
    }

    Vocabulary vocabulary() const { return {{label_}}; }

    void run(Step& step) {
        const Mapping map = step.mapping();
        const std::pair plan{step.size(), map.row_height()};
        if (plan != planned_)
            scanner_.emplace(step.backend(), *model_, plan.first, scales(plan.first, map), min_neighbors > 0);
        planned_ = plan;
        step.then([this, map, size = plan.first, windows = scanner_->windows(),
                   result = scanner_->scan(step.backend(), step.luma())](HostStep& done) {
            const auto [hits, clusters] = result.counts[0];
            if (hits > CascadeSearch::max_hits)
                throw Error(
                    fmt::format("{} hits in one frame, and the limit is {}; raise min_height or scale", hits,
                                CascadeSearch::max_hits));
            for (const ScoredBox& group : groups_in(result.clusters.first(clusters)))
                done.add({map.to_source(intersection(group.box, box_of(size))), group.score, label_});
            done.report("windows", windows);
            done.report("hits", int64_t{hits});
        });
    }

private:
    /// Whole powers of `scale`, as in OpenCV.
    std::vector<float> scales(Size picture, const Mapping& map) const {
        const double window = model_->window.height,
                     least = min_height > 0 ? std::max(min_height / map.row_height(), 1.0) : window;
        const double most =
            std::min<double>(max_height > 0 ? max_height / map.row_height() : picture.height, picture.height);
        std::vector<float> factors;
        for (auto power = static_cast<int>(std::log(least / window) / std::log(scale)) - 1;
             std::rint(window * std::pow(scale, power)) <= most; ++power)
            if (const double factor = std::pow(scale, power);
                std::rint(window * factor) >= least && (power >= 0 || least < window))
                factors.push_back(static_cast<float>(factor));
        return factors;
    }

    /// The mean of each cluster that is large enough and not within a larger one; the largest first.
    std::vector<ScoredBox> groups_in(std::span<CascadeCluster> clusters) const {
        std::ranges::sort(clusters, std::greater{});
        std::vector<ScoredBox> groups, kept;
        for (const CascadeCluster& sum : clusters) {
            const auto mean = [&](int total) { return std::rint(static_cast<double>(total) / sum.count); };
            if (sum.count > min_neighbors)
                groups.push_back(
                    {{mean(sum.x), mean(sum.y), mean(sum.width), mean(sum.height)}, 1.0 * sum.count});
        }
        if (min_neighbors == 0) return groups;
        for (const ScoredBox& group : groups) {
            const auto swallows = [&](const ScoredBox& other) {
                const Box around =
                    box_around(other.box.centre(), other.box.width + 2 * std::rint(other.box.width / 5),
                               other.box.height + 2 * std::rint(other.box.height / 5));
                return &other != &group && (other.score > std::max(group.score, 3.0) || group.score < 3) &&
                       intersection(around, group.box) == group.box;
            };
            if (std::ranges::none_of(groups, swallows)) kept.push_back(group);
        }
        return kept;
    }

    std::shared_ptr<const CascadeModel> model_;
    std::string label_;
    std::optional<CascadeScanner> scanner_;
    std::pair<Size, double> planned_;
};

template const StageType& type_of<Cascade>();

}  // namespace framelane::stages
