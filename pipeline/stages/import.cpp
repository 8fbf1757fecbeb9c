#include "pipeline/results/box_file.hpp"
#include "pipeline/shared_file.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Import {
    static constexpr StageInfo info{
        .name = "import",
        .group = "Detection",
        .help = "Adds the detections of a file, so that any other detector can feed the stages that follow.",
        .reads_results = true,
        .reads_picture = false};

    std::string file = "none";
    double threshold = -1e9;

    static void declare(Params<Import>& params) {
        params.add(
            &Import::file,
            {.name = "file",
             .help =
                 "MOT, or our own CSV or JSON Lines. Ids are kept, and a row without a label is a `person`.",
             .choices = {"none"}});
        params.add(
            &Import::threshold,
            {.name = "threshold", .help = "The least score.", .limits = any_number, .slider = {-1, 3}});
    }

    void prepare() {
        if (file == "none") throw UsageError("name the file to read, as in import=file=detections.txt");
        boxes_ = load_shared<results::BoxFile>(file, results::read_box_file);
    }

    void run(Step& step) const {
        std::vector<Detection> found = boxes_->at(step.frame.source().index);
        std::ranges::stable_sort(found, std::greater{}, &Detection::score);
        for (Detection& detection : found) {
            if (detection.label.empty()) detection.label = "person";
            if (detection.score >= threshold) step.frame.detections.push_back(std::move(detection));
        }
    }

private:
    std::shared_ptr<const results::BoxFile> boxes_;
};

template const StageType& type_of<Import>();

}  // namespace framelane::stages
