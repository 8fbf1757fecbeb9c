// HyperLPR's detector of number plates. Each cell has three rows, and each of those a box in pixels, its
// objectness, four corners, and scores for plates of one line and of two.
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

constexpr int plate_anchors = 3, plate_columns = 15;

class HyperLpr final : public Family {
public:
    explicit HyperLpr(Size input)
        : Family({.name = "HyperLPR",
                  .coding = {.scale = {1.0F / 255, 1.0F / 255, 1.0F / 255}},
                  .classes = 2,
                  .class_names = {"plate", "plate"},
                  .overlap = 0.3,
                  .only_size = input}) {}

    Placement place(Size picture, int /*long_side*/) const override {
        Placement placement = Placement::in_corner(picture, *traits.only_size, 1);
        placement.input = *traits.only_size;
        placement.content.x = (placement.input.width - placement.content.width) / 2;
        placement.content.y = (placement.input.height - placement.content.height) / 2;
        return placement;
    }

    Predictions predictions(const Tensors& outputs) const override {
        const float* rows = outputs[0].floats();
        return {{{.scoring = Scoring::product,
                  .rows = outputs[0].length(1),
                  .classes = 2,
                  .boxes = {rows, plate_columns},
                  .scores = {rows + plate_columns - 2, plate_columns},
                  .objectness = {rows + 4, plate_columns}}}};
    }

    Box box_of(const Candidate& candidate, Size /*input*/) const override { return from_centre(candidate); }
};

}  // namespace

std::unique_ptr<Family> as_hyperlpr(const Signature& signature) {
    // A YOLOv5 with ten classes has the same shapes, but calls its input "images".
    const Tensor* rows = find_tensor(signature.outputs, "output", 3);
    if (rows == nullptr || signature.outputs.size() != 1 || signature.inputs[0].name != "input" ||
        !signature.is_size_fixed ||
        rows->shape != inference::Shape{1, plate_anchors * cells_in(signature.input_size()), plate_columns})
        return nullptr;
    return std::make_unique<HyperLpr>(signature.input_size());
}

}  // namespace framelane::neural
