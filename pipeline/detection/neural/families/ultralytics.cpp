// Ultralytics' exports, and those of YOLOv6 and 7, which follow their YOLOv5. Their metadata is Python's text
// for its values, which reads as YAML.
#include <yaml-cpp/yaml.h>
#include <algorithm>

#include "kernels/error.hpp"
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

enum class Rows : uint8_t {
    dense,     ///< YOLOv8 and 11: a column for each cell, with its box and a score for each class.
    anchored,  ///< YOLOv5 to 7: a row for each anchor, with its box, its objectness and a score for each
               ///< class.
    chosen,    ///< End to end: a box, a score and a class.
    queries,   ///< Their earlier RT-DETR: a box and a score for each class.
};

struct Export {
    Rows rows;
    /// Their RT-DETR stretches the picture, and gives a box's centre and size in fractions.
    bool is_rt_detr;
    int usual_side = 640, stride = 32;
};

class Ultralytics final : public Family {
public:
    Ultralytics(Traits own, const Export& made) : Family(std::move(own)), export_(made) {}

    Placement place(Size picture, int long_side) const override {
        const int side = round_up(long_side > 0 ? long_side : export_.usual_side, export_.stride);
        const Size room = traits.only_size.value_or(Size{side, side});
        if (export_.is_rt_detr) return Placement::stretched(picture, room);

        const double scale = std::min(1.0 * room.width / picture.width, 1.0 * room.height / picture.height);
        const auto scaled = [=](int length) {
            return std::max(static_cast<int>(std::lrint(length * scale)), 1);
        };
        const int width = scaled(picture.width);
        const int height = scaled(picture.height);
        const Size input = traits.only_size.value_or(
            Size{round_up(width, export_.stride), round_up(height, export_.stride)});
        return {input, {(input.width - width) / 2, (input.height - height) / 2, width, height}, scale, scale};
    }

    /// Older exports add the raw maps.
    bool reads(const Tensor& output) const override { return output.shape.size() == 3; }

    Predictions predictions(const Tensors& outputs) const override {
        const float* data = outputs[0].floats();
        const int outer = outputs[0].length(1);
        const int inner = outputs[0].length(2);
        if (export_.rows == Rows::dense)
            return {{{.rows = inner,
                      .classes = outer - 4,
                      .boxes = {data, 1, inner},
                      .scores = {data + 4 * inner, 1, inner}}}};
        if (export_.rows == Rows::anchored)
            return {{{.scoring = Scoring::product,
                      .rows = outer,
                      .classes = inner - 5,
                      .boxes = {data, inner},
                      .scores = {data + 5, inner},
                      .objectness = {data + 4, inner}}}};
        return {{{.scoring = export_.rows == Rows::chosen ? Scoring::labelled : Scoring::best,
                  .rows = outer,
                  .classes = inner - 4,
                  .boxes = {data, inner},
                  .scores = {data + 4, inner},
                  .labels = {data + 5, inner}}}};
    }

    Box box_of(const Candidate& candidate, Size input) const override {
        if (export_.is_rt_detr) return from_fractions(from_centre(candidate), input);
        return export_.rows == Rows::chosen ? from_corners(candidate) : from_centre(candidate);
    }

private:
    Export export_;
};

constexpr int coarsest_stride = 64;

/// The coarsest stride of grids that have so many rows, with that many anchors in each cell. 0 if none do.
int stride_for(int64_t rows, int anchors, Size input) {
    if (rows == anchors * cells_in(input)) return grid_strides.back();
    return rows == anchors * (cells_in(input) + cells_in(input, coarsest_stride)) ? coarsest_stride : 0;
}

/// The same for the file's output, if its rows are anchors.
int anchored_stride(const Signature& signature) {
    const Tensor& rows = signature.outputs[0];
    if (rows.shape[2] < 6) return 0;
    // YOLOv6 has one anchor, and so the shapes of YOLOX. That begins with slices and has no ReLU.
    const bool is_yolov6 = rows.name == "outputs" &&
                           (signature.operators.contains("Relu") || !signature.operators.contains("Slice"));
    return stride_for(rows.shape[1], is_yolov6 ? 1 : 3, signature.input_size());
}

std::optional<Rows> rows_of(const Signature& signature, bool is_rt_detr, int named_classes) {
    const int outer = signature.outputs[0].length(1);
    const int inner = signature.outputs[0].length(2);
    if (anchored_stride(signature) > 0 && (named_classes == 0 || inner == named_classes + 5))
        return Rows::anchored;
    if (signature.outputs.size() > 1) return std::nullopt;
    if (named_classes == 0) {
        // Without metadata only the usual shapes tell.
        if (outer > 4 && inner == cells_in(signature.input_size())) return Rows::dense;
        return inner == 6 && outer == 300 ? std::optional(Rows::chosen) : std::nullopt;
    }
    // With two classes their two RT-DETR exports have one shape, and only the later one says what its head
    // is.
    if (is_rt_detr && inner == named_classes + 4 && (inner != 6 || signature.entry("head").empty()))
        return Rows::queries;
    if (inner == 6 && outer != cells_in(signature.input_size()) && anchored_stride(signature) == 0)
        return Rows::chosen;
    return outer == named_classes + 4 ? std::optional(Rows::dense) : std::nullopt;
}

std::unique_ptr<Family> read_export(const Signature& signature) {
    std::vector<std::string> names;
    for (const auto& entry : YAML::Load(signature.entry("names")))
        names.push_back((entry.IsDefined() ? entry : entry.second).as<std::string>());
    // A YOLO may sample a grid too, in order to enlarge its maps.
    const std::string head = signature.entry("head");
    const bool may_be_rt_detr =
        head.empty() ? signature.operators.contains("GridSample") : head.starts_with("RTDETR");
    const std::optional<Rows> rows = rows_of(signature, may_be_rt_detr, static_cast<int>(names.size()));
    if (!rows) return nullptr;

    Export made{*rows, may_be_rt_detr && (*rows == Rows::chosen || *rows == Rows::queries)};
    auto classes = static_cast<int>(names.size());
    double overlap = 1;
    if (*rows == Rows::dense) {
        classes = signature.outputs[0].length(1) - 4;
        overlap = 0.7;
    } else if (*rows == Rows::anchored) {
        classes = signature.outputs[0].length(2) - 5;
        overlap = 0.45;
        made.stride = anchored_stride(signature);
    }
    if (const YAML::Node sides = YAML::Load(signature.entry("imgsz")); sides.IsSequence())
        made.usual_side = std::clamp(std::max(sides[0].as<int>(), sides[1].as<int>()), 32, 4096);
    made.stride = std::clamp(YAML::Load(signature.entry("stride")).as<int>(made.stride), 32, 128);
    constexpr float scale = 1.0F / 255;
    return std::make_unique<Ultralytics>(
        Family::Traits{
            .name = *rows == Rows::anchored ? "YOLOv5, 6 or 7" : "Ultralytics",
            .coding = {.scale = {scale, scale, scale}, .padding_level = 114},
            .classes = classes,
            .class_names = names,
            .overlap = overlap,
            .only_size = signature.is_size_fixed ? std::optional(signature.input_size()) : std::nullopt},
        made);
}

}  // namespace

std::unique_ptr<Family> as_ultralytics(const Signature& signature) {
    if (const std::string task = signature.entry("task");
        signature.entry("author") == "Ultralytics" && task != "detect")
        throw Error("it is Ultralytics' model for the task '" + task + "', and only 'detect' is known");
    const auto is_raw_map = [](const Tensor& output) { return output.shape.size() == 5; };
    if (signature.inputs.size() != 1 || signature.outputs.empty() || signature.outputs[0].shape.size() != 3 ||
        signature.outputs[0].type != ElementType::float32 ||
        !std::all_of(signature.outputs.begin() + 1, signature.outputs.end(), is_raw_map))
        return nullptr;
    try {
        return read_export(signature);
    } catch (const YAML::Exception& error) {
        throw Error("its metadata cannot be read: " + error.msg);
    }
}

}  // namespace framelane::neural
