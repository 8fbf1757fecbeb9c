// YOLOX (Ge et al., 2021). A row is a cell's box, its objectness, and a score for each class.
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

class Yolox final : public Family {
public:
    Yolox(const Signature& signature, bool is_decoded)
        : Family({.name = "YOLOX",
                  .coding = {.is_bgr = true, .padding_level = 114},
                  .classes = signature.outputs[0].length(2) - 5,
                  .overlap = 0.65,
                  // Decoding has the grid built in.
                  .only_size = is_decoded && signature.is_size_fixed ? std::optional(signature.input_size())
                                                                     : std::nullopt,
                  .trained_side = std::max(signature.input_size().width, signature.input_size().height)}),
          is_decoded_(is_decoded),
          // The small models are published at 416, where they miss whoever is a little way off.
          usual_side_(std::max(traits.trained_side, 640)) {}

    Placement place(Size picture, int long_side) const override {
        const int side = long_side > 0 ? long_side : usual_side_;
        Placement placement =
            Placement::in_corner(picture, traits.only_size.value_or(Size{side, side}), grid_strides.back());
        placement.input = traits.only_size.value_or(placement.input);
        return placement;
    }

    Predictions predictions(const Tensors& outputs) const override {
        const float* rows = outputs[0].floats();
        const int step = outputs[0].length(2);
        return {{{.scoring = Scoring::product,
                  .rows = outputs[0].length(1),
                  .classes = step - 5,
                  .boxes = {rows, step},
                  .scores = {rows + 5, step},
                  .objectness = {rows + 4, step}}}};
    }

    Box box_of(const Candidate& candidate, Size input) const override {
        if (is_decoded_) return from_centre(candidate);
        int cell = candidate.row;
        int stride = grid_strides.front();
        for (; stride < grid_strides.back() && cell >= cells_in(input, stride); stride *= 2)
            cell -= static_cast<int>(cells_in(input, stride));
        return from_cell(candidate, cell, stride, input);
    }

private:
    bool is_decoded_;
    int usual_side_;
};

}  // namespace

std::unique_ptr<Family> as_yolox(const Signature& signature) {
    if (signature.inputs.size() != 1 || signature.outputs.size() != 1) return nullptr;
    const Tensor& rows = signature.outputs[0];
    if (rows.type != ElementType::float32 || rows.shape.size() != 3 ||
        rows.shape[1] != cells_in(signature.input_size()) || rows.shape[2] < 6)
        return nullptr;
    // An export with --decode_in_inference has the same shapes, and only it takes an exponential.
    return std::make_unique<Yolox>(signature, signature.operators.contains("Exp"));
}

}  // namespace framelane::neural
