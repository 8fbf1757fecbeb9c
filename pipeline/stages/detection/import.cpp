#include <fmt/format.h>
#include <set>
#include <utility>
#include "pipeline/base/shared_file.hpp"
#include "pipeline/labels/box_fit.hpp"
#include "pipeline/labels/picture_index.hpp"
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
    enum class Grid : uint8_t { unstated, stored, shown };
    Grid pixels = Grid::unstated;

    static void declare(Params<Import>& params) {
        params.add(&Import::file, {.name = "file",
                                   .help = "MOT, CSV with a header, our JSON Lines, or for stills the labels "
                                           "of COCO, YOLO or VOC. `{name}` and `{folder}` stand for the "
                                           "input's. Ids are kept, and a row without a label is a `person`.",
                                   .choices = {"none"},
                                   .max_file_bytes = labels::max_box_file_bytes});
        params.add(
            &Import::threshold,
            {.name = "threshold", .help = "The least score.", .limits = any_number, .slider = {-1, 3}});
        params.add(&Import::pixels,
                   {.name = "pixels",
                    .help = "Needed for another tool's boxes if the video's pixels are not square. OpenCV "
                            "and CVAT count `stored` pixels, and players count `shown` ones.",
                    .choices = {"unstated", "stored", "shown"}});
    }

    void prepare() {
        if (file == "none") throw UsageError("name the file to read, as in import=file=detections.txt");
        pictures_ = share_by_file<labels::PictureIndex>(file, [](const std::filesystem::path& path) {
            std::optional<labels::Dataset> set = labels::read_dataset(path);
            return set ? std::make_shared<const labels::PictureIndex>(std::move(*set)) : nullptr;
        });
        if (!pictures_) boxes_ = load_shared<labels::BoxFile>(file, labels::read_box_file);
    }

    static Needs needs() { return {.order = true, .results = true, .pixels = false}; }

    void run(Step& step) const {
        const SourceFrame& source = step.source();
        if (boxes_) require_grid(source);
        std::vector<Detection> found = boxes_ ? boxes_->at(source.index) : labels_of(source);
        std::ranges::stable_sort(found, std::greater{}, &Detection::score);
        std::vector<Detection>& all = step.annotations().detections;
        const size_t earlier = all.size();
        for (Detection& detection : found) {
            if (detection.label.empty()) detection.label = usual_label;
            if (pixels == Grid::stored && source.stored_size)
                detection.box = rescaled(detection.box, *source.stored_size, source.size);
            // Results with one id twice in a frame could not be read back.
            if (std::ranges::count(std::span(all).first(earlier), detection.track, &Detection::track) > 0)
                detection.track.reset();
            if (detection.score >= threshold) all.push_back(std::move(detection));
        }
    }

    Vocabulary vocabulary() const {
        std::set<std::string> all;
        const auto add = [&](const std::vector<Detection>& boxes) {
            for (const Detection& found : boxes) all.insert(found.label.empty() ? usual_label : found.label);
        };
        if (boxes_) {
            for (const auto& [frame, boxes] : boxes_->frames) add(boxes);
        } else {
            for (const labels::Split& split : pictures_->dataset().splits)
                for (const labels::LabelledPicture& picture : split.pictures) add(picture.boxes);
        }
        return {{all.begin(), all.end()}, false};
    }

    void diagnose(const InputExtent& extent, const Log& log) const {
        if (pictures_) {
            std::ranges::for_each(pictures_->dataset().warnings, log.warn);
            return;
        }
        boxes_->tell_assumptions(log);
        if (const std::string doubt =
                labels::doubt_of_length(*boxes_, extent.is_final ? extent.last_frame : 0);
            !doubt.empty())
            log.warn(file + ": " + doubt);
    }

    std::string misfit(const InputExtent& extent) const {
        if (pictures_) return misfit_of_places_;
        const Size picture = pixels == Grid::stored ? extent.stored_size : extent.size;
        if (std::exchange(checked_for_, picture) != picture)
            misfit_of_places_ = labels::misfit_of_places(*boxes_, picture);
        const std::string found =
            misfit_of_places_.empty()
                ? labels::misfit_of_length(*boxes_, extent.last_frame, extent.reached_end)
                : misfit_of_places_;
        return found.empty() ? found : file + ": " + found;
    }

private:
    static constexpr const char* usual_label = "person";

    std::vector<Detection> labels_of(const SourceFrame& source) const {
        if (source.file.empty())
            throw Error(file +
                        " holds labels of pictures by their names, but this input is no still; for a video, "
                        "export the boxes as MOT 1.1");
        const labels::LabelledPicture* picture = pictures_->find(source.file);
        if (misfit_of_places_.empty() && picture != nullptr)
            misfit_of_places_ = picture->misfit_for({source.file, source.size});
        if (misfit_of_places_.empty() && picture == nullptr && !pictures_->dataset().others_are_empty)
            misfit_of_places_ = file + " does not list " + source.file;
        return picture != nullptr ? picture->boxes_for(source.size) : std::vector<Detection>();
    }

    void require_grid(const SourceFrame& source) const {
        if (!source.stored_size || pixels != Grid::unstated || boxes_->is_ours || boxes_->frames.empty())
            return;
        throw Error(fmt::format(
            "the video's pixels are not square: it is stored at {}x{} and shown at {}x{}. Say which the "
            "boxes of {} are in, with pixels=stored (as from OpenCV or CVAT) or pixels=shown",
            source.stored_size->width, source.stored_size->height, source.size.width, source.size.height,
            file));
    }

    // These are kept for `misfit`, which would otherwise go through all boxes at each frame.
    mutable Size checked_for_;
    mutable std::string misfit_of_places_;
    // It has one of these two.
    std::shared_ptr<const labels::BoxFile> boxes_;
    std::shared_ptr<const labels::PictureIndex> pictures_;
};

template const StageType& type_of<Import>();

}  // namespace framelane::stages
