#include <array>

#include "pipeline/chain/registry.hpp"
#include "pipeline/stages/code/kernel.hpp"

namespace framelane {
namespace stages {

template <class... Definitions>
struct List {
    static auto types() { return std::array{&type_of<Definitions>()...}; }
};

// clang-format off
using All = List<
    struct Source,
    struct Gray,
    struct Crop,
    struct Resize,
    struct Rotate,
    struct Flip,
    struct Tonemap,
    struct Levels,
    struct Lut,
    struct Deinterlacer,
    struct Denoise,
    struct Stabilize,
    struct Gaussian,
    struct BoxBlur,
    struct Convolve,
    struct Sharpen,
    struct Sobel,
    struct Laplacian,
    struct Median,
    struct Bilateral,
    struct Erode,
    struct Dilate,
    struct Canny,
    struct Binarize,
    struct Kernel,
    struct Pyramid,
    struct Integral,
    struct Histogram,
    struct Equalize,
    struct Clahe,
    struct Stats,
    struct Motion,
    struct SceneCut,
    struct Detect,
    struct Hog,
    struct Cascade,
    struct Blobs,
    struct Import,
    struct Zone,
    struct Track,
    struct Count,
    struct Redact>;
// clang-format on

}  // namespace stages

std::span<const StageType* const> stage_types() {
    static const auto types = stages::All::types();
    return types;
}

}  // namespace framelane
