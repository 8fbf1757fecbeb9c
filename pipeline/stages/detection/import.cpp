#include "pipeline/base/shared_file.hpp"
#include "pipeline/labels/box_fit.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Import {
    static constexpr StageInfo info{
        .name = "import",
        .group = "Detection",
        .help = "Adds the detections of a file, so that any other detector can feed the stages that follow.",
        .detects = true};

    std::string file = "none";
    double threshold = -1e9;

    static void declare(Params<Import>& params) {
        params.add(
            &Import::file,
            {.name = "file",
             .help = "MOT, CSV with a header, or our JSON Lines. `{name}` and `{folder}` stand for the "
                     "input's. Ids are kept, and a row without a label is a `person`.",
             .choices = {"none"},
             .max_file_bytes = labels::max_box_file_bytes});
        params.add(
            &Import::threshold,
            {.name = "threshold", .help = "The least score.", .limits = any_number, .slider = {-1, 3}});
    }

    void prepare() {
        if (file == "none") throw UsageError("name the file to read, as in import=file=detections.txt");
        boxes_ = load_shared<labels::BoxFile>(file, labels::read_box_file);
    }

    static Needs needs() { return {.order = true, .results = true, .pixels = false}; }

    void run(Step& step) const {
        std::vector<Detection> found = boxes_->at(step.source().index);
        std::ranges::stable_sort(found, std::greater{}, &Detection::score);
        std::vector<Detection>& all = step.annotations().detections;
        const size_t earlier = all.size();
        for (Detection& detection : found) {
            if (detection.label.empty()) detection.label = "person";
            // Results with one id twice in a frame could not be read back.
            if (std::ranges::count(std::span(all).first(earlier), detection.track, &Detection::track) > 0)
                detection.track.reset();
            if (detection.score >= threshold) all.push_back(std::move(detection));
        }
    }

    void review(const Extent& extent, const Log& log) const {
        const auto warn_of = [&](const std::string& misfit) {
            if (!misfit.empty()) log.warn(file + ": " + misfit);
        };
        boxes_->tell_assumptions(log);
        warn_of(labels::misfit_of_places(*boxes_, extent.size));
        if (extent.is_final)
            warn_of(labels::misfit_of_length(*boxes_, extent.last_frame, extent.reached_end));
    }

private:
    std::shared_ptr<const labels::BoxFile> boxes_;
};

template const StageType& type_of<Import>();

}  // namespace framelane::stages
