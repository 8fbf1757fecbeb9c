// CenterFace (Xu et al., 2019). Its outputs are planes at a stride of 4: the score of a face's centre, the
// logarithms of its height and width, its offset in y and x, and five landmarks.
#include <algorithm>
#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {
namespace {

constexpr int centre_stride = 4, landmark_planes = 10;

class CenterFace final : public FaceFamily {
public:
    CenterFace() : FaceFamily("CenterFace", {}) {}

    bool reads(const Tensor& output) const override { return output.shape[1] != landmark_planes; }

    Predictions predictions(const Tensors& outputs) const override {
        const int cells = outputs[0].length(2) * outputs[0].length(3);
        return {{{.rows = cells,
                  .boxes = {outputs[2].floats(), 1, cells},
                  .scores = {outputs[0].floats(), 1},
                  .sizes = {outputs[1].floats(), 1, cells}}}};
    }

    Box box_of(const Candidate& candidate, Size input) const override {
        const auto& [y, x, log_height, log_width] = candidate.box;
        return from_cell({.box = {x + 0.5F, y + 0.5F, log_width, log_height}}, candidate.row, centre_stride,
                         input);
    }
};

}  // namespace

std::unique_ptr<Family> as_centerface(const Signature& signature) {
    const Size input = signature.input_size();
    const auto has_planes = [&](const Tensor& output, int planes) {
        return output.type == ElementType::float32 &&
               output.shape ==
                   inference::Shape{1, planes, input.height / centre_stride, input.width / centre_stride};
    };
    if (!std::ranges::equal(signature.outputs, std::array{1, 2, 2, landmark_planes}, has_planes))
        return nullptr;
    return std::make_unique<CenterFace>();
}

}  // namespace framelane::neural
