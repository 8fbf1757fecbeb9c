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
    }

    void prepare() { detector_ = std::make_unique<neural::Detector>(*this); }

    void load(const Backend& backend) const { detector_->check(backend); }

    static Needs needs() { return {.frames_aside = inference::frames_for_lanes}; }

    void run(Step& step) const {
        const Mapping mapping = step.mapping();
        const auto search = detector_->start(step.backend(), step.picture(), step.keeps_details());
        step.then(search, [this, search, mapping](HostStep& done) {
            for (Detection& found : detector_->detections(*search)) {
                found.box = mapping.to_source(found.box);
                done.add(std::move(found));
            }
        });
    }

    Vocabulary vocabulary() const { return {detector_->labels()}; }

    std::optional<Inference> inference() const { return detector_->execution().inference; }

    void review(const Extent& /*extent*/, const Log& log) const {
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
    std::unique_ptr<neural::Detector> detector_;
};

template const StageType& type_of<Detect>();

}  // namespace framelane::stages
