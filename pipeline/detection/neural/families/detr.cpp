// DETR (Carion et al., 2020), and its successors RT-DETR and D-FINE, which share their layouts. A row is a
// query's answer. Exports from Transformers give raw logits; those of the successors' makers have chosen
// already.
#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

PixelCoding coding_for(Scoring scoring) {
    constexpr std::array<float, 3> imagenet_mean{0.485F, 0.456F, 0.406F},
        imagenet_deviation{0.229F, 0.224F, 0.225F};
    const bool is_normalized = scoring == Scoring::softmax;
    PixelCoding coding{.is_antialiased = true};
    for (size_t plane = 0; plane < 3; ++plane) {
        const float deviation = is_normalized ? imagenet_deviation[plane] : 1;
        coding.scale[plane] = 1 / (255 * deviation);
        coding.offset[plane] = is_normalized ? -imagenet_mean[plane] / deviation : 0;
    }
    return coding;
}

/// Transformers keeps them in config.json, beside the model or one folder up.
std::vector<std::string> names_in_config(const std::filesystem::path& model, int classes) {
    constexpr size_t max_config_bytes = 16 << 20;
    for (const char* place : {"config.json", "../config.json"}) {
        const std::filesystem::path path = model.parent_path() / place;
        if (std::error_code ignored; classes == 0 || !is_regular_file(path, ignored)) continue;
        const std::string text = read_text_file(path, max_config_bytes);
        const auto config = nlohmann::json::parse(text, nullptr, false);
        if (!config.contains("id2label") || std::ssize(config["id2label"]) != classes) continue;
        std::vector<std::string> names(classes);
        for (int i = 0; i < classes; ++i) {
            const auto name = config["id2label"].find(std::to_string(i));
            names[i] = name != config["id2label"].end() && name->is_string() ? name->get<std::string>()
                                                                             : std::to_string(i);
        }
        return names;
    }
    return {};
}

class Detr final : public Family {
public:
    Detr(const Signature& signature, Scoring scoring, int classes)
        : Family(
              {.name = scoring == Scoring::softmax ? "DETR" : "RT-DETR",
               .coding = coding_for(scoring),
               .classes = classes,
               .class_names = names_in_config(signature.file, classes),
               .only_size = signature.is_size_fixed ? std::optional(signature.input_size()) : std::nullopt}),
          scoring_(scoring) {}

    Placement place(Size picture, int long_side) const override {
        if (traits.only_size) return Placement::stretched(picture, *traits.only_size);
        if (scoring_ != Scoring::softmax) {
            const int side = round_up(long_side > 0 ? long_side : 640, grid_strides.back());
            return Placement::stretched(picture, {side, side});
        }
        const int longer = std::max(picture.width, picture.height);
        const int shorter = std::min(picture.width, picture.height);
        const int side = long_side > 0 ? long_side : std::min(800 * longer / shorter, 1333);
        const auto scaled = [=](int length) {
            return std::max(static_cast<int>(std::lround(1.0 * length * side / longer)), 1);
        };
        return Placement::stretched(picture, {scaled(picture.width), scaled(picture.height)});
    }

    Predictions predictions(const Tensors& outputs) const override {
        if (scoring_ == Scoring::labelled) {
            const Tensor& labels = *find_tensor(outputs, "labels", 2, ElementType::int64);
            return {{{.scoring = scoring_,
                      .rows = labels.length(1),
                      .boxes = {find_tensor(outputs, "boxes", 3)->floats(), 4},
                      .scores = {find_tensor(outputs, "scores", 2)->floats(), 1},
                      .integer_labels = static_cast<const int64_t*>(labels.memory.get())}}};
        }
        const Tensor& logits = *find_tensor(outputs, "logits", 3);
        return {{{.scoring = scoring_,
                  .rows = logits.length(1),
                  .classes = logits.length(2) - (scoring_ == Scoring::softmax ? 1 : 0),
                  .boxes = {find_tensor(outputs, "pred_boxes", 3)->floats(), 4},
                  .scores = {logits.floats(), logits.length(2)}}}};
    }

    /// The makers' exports scale their boxes by a further input, which is filled with ones.
    Box box_of(const Candidate& candidate, Size input) const override {
        return from_fractions(
            scoring_ == Scoring::labelled ? from_corners(candidate) : from_centre(candidate), input);
    }

private:
    Scoring scoring_;
};

bool are_boxes(const Tensor* boxes, int64_t rows) {
    return boxes != nullptr && boxes->shape[1] == rows && boxes->shape[2] == 4;
}

}  // namespace

std::unique_ptr<Family> as_detr(const Signature& signature) {
    const Tensors& outputs = signature.outputs;
    const Tensor* labels = find_tensor(outputs, "labels", 2, ElementType::int64);
    const Tensor* scores = find_tensor(outputs, "scores", 2);
    if (labels != nullptr && scores != nullptr && scores->shape == labels->shape &&
        are_boxes(find_tensor(outputs, "boxes", 3), labels->shape[1]) &&
        find_tensor(signature.inputs, "orig_target_sizes", 2, ElementType::int64) != nullptr)
        return std::make_unique<Detr>(signature, Scoring::labelled, 0);

    const Tensor* logits = find_tensor(outputs, "logits", 3);
    if (logits == nullptr || !are_boxes(find_tensor(outputs, "pred_boxes", 3), logits->shape[1]))
        return nullptr;
    // Other successors have these outputs too but mean other things by them. Those with deformable attention
    // also take a mask, and those without have more queries.
    if (signature.operators.contains("GridSample"))
        return signature.inputs.size() == 1
                   ? std::make_unique<Detr>(signature, Scoring::each_sigmoid, logits->length(2))
                   : nullptr;
    if (logits->shape[1] > 100 || logits->shape[2] < 2) return nullptr;
    return std::make_unique<Detr>(signature, Scoring::softmax, logits->length(2) - 1);
}

}  // namespace framelane::neural
