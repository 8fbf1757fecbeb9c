// A family knows one layout of inputs and outputs. Each has a file in families/.
#pragma once

#include <array>

#include "kernels/detect/letterbox.hpp"
#include "kernels/detect/predictions.hpp"
#include "kernels/ops/geometry.hpp"
#include "pipeline/frame/box.hpp"
#include "pipeline/inference/model.hpp"

namespace framelane::neural {

using inference::ElementType;
using inference::Signature;
using inference::Tensor;
using inference::Tensors;

/// Null unless `tensors` has one of that name, type and rank.
const Tensor* find_tensor(const Tensors& tensors, std::string_view name, size_t rank,
                          ElementType type = ElementType::float32);

constexpr int quarter_turns = 4;

/// Where a picture lies in a network's input.
struct Placement {
    Size input;
    Rect content;
    double scale_x = 1, scale_y = 1;
    /// By how many quarters it is turned clockwise. All else here is about the turned picture.
    int turn = 0;

    bool operator==(const Placement&) const = default;

    Box to_picture(const Box& box) const {
        return {(box.x - content.x) / scale_x, (box.y - content.y) / scale_y, box.width / scale_x,
                box.height / scale_y};
    }

    static Placement stretched(Size picture, Size input);
    /// As large as fits into `room`, at the top left, in an input that is just the next multiple of `stride`.
    static Placement in_corner(Size picture, Size room, int stride);
};

class Family {
public:
    struct Traits {
        std::string_view name;
        PixelCoding coding;
        int classes = 0;
        /// Empty if the file does not name its classes.
        std::vector<std::string> class_names;
        /// For suppression. It is 1 for a network that finds each object once.
        double overlap = 1;
        /// Set if the network takes no other size.
        std::optional<Size> only_size;
        /// Such a network takes any size, and is best at what spans a few dozen pixels of its input.
        bool finds_faces = false;
        /// The long side that it was trained at, if it is usually given more.
        int trained_side = 0;
    };

    explicit Family(Traits own) : traits(std::move(own)) {}
    virtual ~Family() = default;

    /// `long_side` is that of the picture within the input, or 0 for what suits the family.
    virtual Placement place(Size picture, int long_side) const = 0;
    /// An output that it does not read need not be worked out, and may be missing from those below.
    virtual bool reads(const Tensor& /*output*/) const { return true; }
    /// Says where the outputs hold what, without reading them.
    virtual Predictions predictions(const Tensors& outputs) const = 0;
    /// In pixels of the input.
    virtual Box box_of(const Candidate& candidate, Size input) const = 0;

    const Traits traits;
};

class FaceFamily : public Family {
public:
    FaceFamily(std::string_view name, PixelCoding coding)
        : Family({.name = name,
                  .coding = coding,
                  .classes = 1,
                  .class_names = {"face"},
                  .overlap = 0.3,
                  .finds_faces = true}) {}

    /// Without a long side, every pixel is looked at, and a small picture is enlarged.
    Placement place(Size picture, int long_side) const override;
};

/// Throws `Error` that lists the shapes found and those known, if no family fits.
std::unique_ptr<Family> recognize(const Signature& signature);

// Each gives null unless the file is of its family.
std::unique_ptr<Family> as_yolox(const Signature& signature);
std::unique_ptr<Family> as_yunet(const Signature& signature);
std::unique_ptr<Family> as_centerface(const Signature& signature);
std::unique_ptr<Family> as_hyperlpr(const Signature& signature);
std::unique_ptr<Family> as_ultralytics(const Signature& signature);
std::unique_ptr<Family> as_detr(const Signature& signature);

// The ways in which networks write a box.

inline Box from_corners(const Candidate& candidate) {
    const auto& [left, top, right, bottom] = candidate.box;
    return {left, top, right - left, bottom - top};
}

inline Box from_centre(const Candidate& candidate) {
    const auto& [x, y, width, height] = candidate.box;
    return box_around({x, y}, width, height);
}

inline Box from_fractions(const Box& box, Size input) {
    return {box.x * input.width, box.y * input.height, box.width * input.width, box.height * input.height};
}

/// Dense networks have a row for each cell of a grid, at each of these strides in turn.
constexpr std::array<int, 3> grid_strides{8, 16, 32};

inline int64_t cells_in(Size input, int stride) {
    return int64_t{input.width / stride} * (input.height / stride);
}

inline int64_t cells_in(Size input) {
    return cells_in(input, grid_strides[0]) + cells_in(input, grid_strides[1]) +
           cells_in(input, grid_strides[2]);
}

/// An offset from the cell, and the logarithms of the size, all in strides.
inline Box from_cell(const Candidate& candidate, int cell, int stride, Size input) {
    const auto& [x, y, log_width, log_height] = candidate.box;
    const auto [row, column] = std::div(cell, input.width / stride);
    return box_around({(1.0 * column + x) * stride, (1.0 * row + y) * stride},
                      stride * std::exp(1.0 * log_width), stride * std::exp(1.0 * log_height));
}

}  // namespace framelane::neural
