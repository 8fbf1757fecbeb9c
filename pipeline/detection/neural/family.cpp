#include "pipeline/detection/neural/family.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "kernels/error.hpp"

namespace framelane::neural {
namespace {

std::string shapes_text(const Tensors& tensors) {
    constexpr size_t most_shown = 16;
    std::vector<std::string> texts;
    for (const Tensor& tensor : std::span(tensors).first(std::min(tensors.size(), most_shown))) {
        std::string shape;
        for (const int64_t length : tensor.shape)
            shape.append(shape.empty() ? "" : "x").append(length < 0 ? "?" : std::to_string(length));
        texts.push_back(fmt::format("{} {}", tensor.name, shape));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

const Tensor* find_tensor(const Tensors& tensors, std::string_view name, size_t rank, ElementType type) {
    const auto found = std::ranges::find(tensors, name, &Tensor::name);
    return found != tensors.end() && found->shape.size() == rank && found->type == type ? &*found : nullptr;
}

Placement Placement::stretched(Size picture, Size input) {
    return {input,
            {0, 0, input.width, input.height},
            1.0 * input.width / picture.width,
            1.0 * input.height / picture.height};
}

Placement Placement::in_corner(Size picture, Size room, int stride) {
    const double scale = std::min(1.0 * room.width / picture.width, 1.0 * room.height / picture.height);
    const auto scaled = [=](int length) { return std::max(static_cast<int>(length * scale + 1e-6), 1); };
    const Rect content{0, 0, scaled(picture.width), scaled(picture.height)};
    return {{round_up(content.width, stride), round_up(content.height, stride)}, content, scale, scale};
}

Placement FaceFamily::place(Size picture, int long_side) const {
    const int side =
        long_side > 0 ? long_side : std::clamp(std::max(picture.width, picture.height), 960, 3840);
    return Placement::in_corner(picture, {side, side}, grid_strides.back());
}

std::unique_ptr<Family> recognize(const Signature& signature) {
    const auto is_empty = [](const Tensor& output) { return output.elements() <= 0; };
    // Those come first that tell themselves from another family with the same shapes.
    if (signature.takes_a_picture() && std::ranges::none_of(signature.outputs, is_empty))
        for (const auto as_family : {as_hyperlpr, as_ultralytics, as_yolox, as_yunet, as_centerface, as_detr})
            if (auto family = as_family(signature)) return family;
    throw Error(fmt::format(
        "it takes {} and gives {}, which is no known layout. Those take a picture of 1x3xHxW floats, and "
        "give: YOLOX 1xCELLSx(5+CLASSES); YOLOv5 to 7 1xANCHORSx(5+CLASSES); YuNet cls_8, obj_8, bbox_8 and "
        "so on; CenterFace 1, 2, 2 and 10 planes; Ultralytics 1x(4+CLASSES)xCELLS or 1xNx6; DETR, RT-DETR "
        "and D-FINE logits with pred_boxes, or labels with boxes and scores",
        shapes_text(signature.inputs), shapes_text(signature.outputs)));
}

}  // namespace framelane::neural
