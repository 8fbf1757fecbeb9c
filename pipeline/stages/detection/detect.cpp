#include <fmt/ranges.h>

#include "pipeline/detection/neural/detector.hpp"
#include "pipeline/inference/store.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Detect : neural::Settings {
    static constexpr StageInfo info{
        .name = "detect",
        .group = "Detection",
        .help =
            "Finds people, vehicles, faces or whatever a neural network knows. Adds them to the detections.",
        .detects = true,
        .runs_network = true,
        .synonyms = "yolo find person people faces cars objects"};

    Names within;

    static void declare(Params<Detect>& params) {
        params.add(
            &Detect::model,
            {.name = "model",
             .help = "`yolox-nano` and the larger `yolox-s` know COCO's 80 classes. `yunet`, `yunet-n` and "
                     "the larger `centerface` know `face`, and `plates` knows `plate`. A file is an ONNX "
                     "export of YOLOX, YOLOv5 or later, YuNet, CenterFace, DETR, RT-DETR or D-FINE.",
             .choices = inference::published_names()});
        params.add(
            &Detect::classes,
            {.name = "classes", .help = "Those to keep, such as `person car`. Without any, all are kept."});
        params.add(&Detect::threshold, {.name = "threshold",
                                        .help = "The least score. Lower finds more, and more that is wrong.",
                                        .limits = {0, 1},
                                        .slider = {0.01, 1}});
        params.add(&Detect::overlap,
                   {.name = "overlap",
                    .help = "The most that two kept boxes of one class overlap, as intersection over "
                            "union. 0 takes what the model's makers use.",
                    .limits = {0, 1},
                    .zero = "automatic"});
        params.add(&Detect::size,
                   {.name = "size",
                    .help = "The long side of the picture as the network sees it. Larger finds smaller "
                            "objects, and takes longer. 0 takes what suits the model.",
                    .unit = "px",
                    .limits = {0, 4096},
                    .slider = {0, 1920},
                    .zero = "automatic"});
        params.add(&Detect::tiles,
                   {.name = "tiles",
                    .help = "Above 1, it also searches this many overlapping tiles along the long side, "
                            "for small objects in large frames.",
                    .limits = {1, 12},
                    .slider = {1, 6}});
        params.add(&Detect::names, {.name = "names",
                                    .help = "The model's classes in order, for a file that does not name "
                                            "them. `coco` stands for COCO's."});
        params.add(
            &Detect::turns,
            {.name = "turns",
             .help = "Whether it also searches the picture turned by quarters, for whoever lies down and "
                     "for a camera on its side. `auto` tries the turns cheaply, and searches one in full "
                     "if it looks like the way up. `all` takes four times as long as `none`.",
             .choices = {"none", "auto", "all"}});
        params.add(
            &Detect::enlarge,
            {.name = "enlarge",
             .help = "Without it, and without `size`, YOLOX sees a small frame no larger than it was trained "
                     "at. That finds more of what is near or seen from above, and less of what is far."});
        params.add(
            &Detect::within,
            {.name = "within",
             .help = "Classes that an earlier stage detects, such as `car truck`. It also searches inside "
                     "each of those, enlarged.",
             .action_on_classes = "search inside"});
    }

    void prepare() { detector_ = std::make_unique<neural::Detector>(*this); }

    void load(const Backend& backend) const { detector_->check(backend); }

    Needs needs() const {
        return {.results = !within.list().empty(), .frames_aside = inference::frames_for_networks};
    }

    void run(Step& step) const {
        const Mapping mapping = step.mapping();
        const auto search =
            detector_->start(step.backend(), step.picture(), step.keeps_details(), wholes_in(step));
        step.then(search, [this, search, mapping](HostStep& done) {
            for (Detection& found : detector_->detections(*search)) {
                found.box = mapping.to_source(found.box);
                done.add(std::move(found));
            }
            if (classes.list().empty()) return;
            OtherClasses others = detector_->other_classes(*search);
            for (Detection& other : others.detections) other.box = mapping.to_source(other.box);
            done.attach(std::move(others));
        });
    }

    Vocabulary vocabulary() const { return {detector_->labels()}; }

    std::optional<Inference> inference() const { return detector_->execution().inference; }

    void diagnose(const InputExtent& extent, const Log& log) const {
        if (extent.is_final && !within.list().empty() && !has_met_whole_)
            log.warn(fmt::format("only whole frames were searched, because no earlier stage found any {}",
                                 fmt::join(within.list(), " or ")));
        const neural::Execution execution = detector_->execution();
        if (detector_->numbers_its_classes())
            log.note("the model only numbers its classes; name them with names='...', or with names=coco");
        if (!execution.unsupported.empty())
            log.note("ONNX Runtime runs the network, which is slower than our own kernels, because " +
                     execution.unsupported);
        if (execution.has_overflowed)
            log.warn(
                "the network's values are too large for half precision, so ONNX Runtime repeats those "
                "frames; --inference onnxruntime is quicker if they are many");
        if (!execution.gpu_failure.empty())
            log.warn(
                "the network runs on the CPU, which is far slower; 'framelane fetch onnxruntime' gets the "
                "runtime for this GPU. ONNX Runtime says: " +
                execution.gpu_failure);
    }

private:
    std::vector<Box> wholes_in(const Step& step) const {
        std::vector<Box> wholes;
        if (within.list().empty()) return wholes;
        for (const Detection& detection : step.detections())
            if (within.admits(detection.label)) wholes.push_back(step.mapping().to_picture(detection.box));
        has_met_whole_ |= !wholes.empty();
        return wholes;
    }

    std::unique_ptr<neural::Detector> detector_;
    mutable bool has_met_whole_ = false;  // No frame's result depends on it.
};

template const StageType& type_of<Detect>();

}  // namespace framelane::stages
