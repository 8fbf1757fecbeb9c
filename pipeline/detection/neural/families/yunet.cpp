// YuNet (Wu, Peng and Yu, 2023), which finds faces. Each stride has outputs of its own.
#include <algorithm>
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

const Tensor* output_for(const Tensors& outputs, const std::string& kind, int stride) {
    return find_tensor(outputs, kind + "_" + std::to_string(stride), 3);
}

class Yunet final : public FaceFamily {
public:
    Yunet() : FaceFamily("YuNet", {.is_bgr = true}) {}

    bool reads(const Tensor& output) const override { return !output.name.starts_with("kps_"); }

    Predictions predictions(const Tensors& outputs) const override {
        Predictions all;
        std::ranges::transform(grid_strides, all.tables, [&](int stride) {
            const Tensor& boxes = *output_for(outputs, "bbox", stride);
            return PredictionTable{.scoring = Scoring::geometric_mean,
                                   .rows = boxes.length(1),
                                   .boxes = {boxes.floats(), 4},
                                   .scores = {output_for(outputs, "cls", stride)->floats(), 1},
                                   .objectness = {output_for(outputs, "obj", stride)->floats(), 1}};
        });
        return all;
    }

    Box box_of(const Candidate& candidate, Size input) const override {
        return from_cell(candidate, candidate.row, grid_strides.at(candidate.table), input);
    }
};

}  // namespace

std::unique_ptr<Family> as_yunet(const Signature& signature) {
    for (const int stride : grid_strides)
        for (const auto& [kind, columns] : {std::pair{"cls", 1}, {"obj", 1}, {"bbox", 4}}) {
            const Tensor* output = output_for(signature.outputs, kind, stride);
            if (output == nullptr || output->shape[1] != cells_in(signature.input_size(), stride) ||
                output->shape[2] != columns)
                return nullptr;
        }
    return std::make_unique<Yunet>();
}

}  // namespace framelane::neural
