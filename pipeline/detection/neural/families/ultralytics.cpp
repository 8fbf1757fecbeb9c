// Ultralytics' exports. Their metadata is Python's text for its values, which reads as YAML.
#include <yaml-cpp/yaml.h>

#include "kernels/error.hpp"
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

enum class Rows : uint8_t {
    dense,    ///< YOLOv8 and 11: a column for each cell, with its box and a score for each class.
    chosen,   ///< End to end: a box, a score and a class.
    queries,  ///< Their earlier RT-DETR: a box and a score for each class.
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

    Predictions predictions(const Tensors& outputs) const override {
        const float* data = outputs[0].floats();
        const int outer = outputs[0].length(1);
        const int inner = outputs[0].length(2);
        if (export_.rows == Rows::dense)
            return {{{.rows = inner,
                      .classes = outer - 4,
                      .boxes = {data, 1, inner},
                      .scores = {data + 4 * inner, 1, inner}}}};
        return {{{.scoring = export_.rows == Rows::chosen ? Scoring::labelled : Scoring::best,
                  .rows = outer,
                  .classes = inner - 4,
                  .boxes = {data, inner},
                  .scores = {data + 4, inner},
                  .labels = {data + 5, inner}}}};
    }

    Box box_of(const Candidate& candidate, Size input) const override {
        if (export_.is_rt_detr) return from_fractions(from_centre(candidate), input);
        return export_.rows == Rows::dense ? from_centre(candidate) : from_corners(candidate);
    }

private:
    Export export_;
};

std::optional<Rows> rows_of(const Signature& signature, bool is_rt_detr, int named_classes) {
    const int outer = signature.outputs[0].length(1);
    const int inner = signature.outputs[0].length(2);
    if (named_classes == 0) {
        // Without metadata only the usual shapes tell.
        if (outer > 4 && inner == cells_in(signature.input_size())) return Rows::dense;
        return inner == 6 && outer == 300 ? std::optional(Rows::chosen) : std::nullopt;
    }
    // With two classes their two RT-DETR exports have one shape, and only the later one says what its head
    // is.
    if (is_rt_detr && inner == named_classes + 4 && (inner != 6 || signature.entry("head").empty()))
        return Rows::queries;
    if (inner == 6 && outer != cells_in(signature.input_size())) return Rows::chosen;
    return outer == named_classes + 4 ? std::optional(Rows::dense) : std::nullopt;
}

std::unique_ptr<Family> read_export(const Signature& signature) {
    std::vector<std::string> names;
    for (const auto& entry : YAML::Load(signature.entry("names")))
        names.push_back((entry.IsDefined() ? entry : entry.second).as<std::string>());
    const bool is_rt_detr = signature.operators.contains("GridSample");
    const std::optional<Rows> rows = rows_of(signature, is_rt_detr, static_cast<int>(names.size()));
    if (!rows) return nullptr;

    Export made{*rows, is_rt_detr};
    if (const YAML::Node sides = YAML::Load(signature.entry("imgsz")); sides.IsSequence())
        made.usual_side = std::clamp(std::max(sides[0].as<int>(), sides[1].as<int>()), 32, 4096);
    made.stride = std::clamp(YAML::Load(signature.entry("stride")).as<int>(made.stride), 32, 128);
    constexpr float scale = 1.0F / 255;
    return std::make_unique<Ultralytics>(
        Family::Traits{
            .name = "Ultralytics",
            .coding = {.scale = {scale, scale, scale}, .padding_level = 114},
            .classes =
                *rows == Rows::dense ? signature.outputs[0].length(1) - 4 : static_cast<int>(names.size()),
            .class_names = names,
            .overlap = *rows == Rows::dense ? 0.7 : 1,
            .only_size = signature.is_size_fixed ? std::optional(signature.input_size()) : std::nullopt},
        made);
}

}  // namespace

std::unique_ptr<Family> as_ultralytics(const Signature& signature) {
    if (const std::string task = signature.entry("task");
        signature.entry("author") == "Ultralytics" && task != "detect")
        throw Error("it is Ultralytics' model for the task '" + task + "', and only 'detect' is known");
    if (signature.inputs.size() != 1 || signature.outputs.size() != 1 ||
        signature.outputs[0].shape.size() != 3 || signature.outputs[0].type != ElementType::float32)
        return nullptr;
    try {
        return read_export(signature);
    } catch (const YAML::Exception& error) {
        throw Error("its metadata cannot be read: " + error.msg);
    }
}

}  // namespace framelane::neural
