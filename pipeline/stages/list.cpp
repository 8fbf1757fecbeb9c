#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/stage.hpp"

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
    struct Levels,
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
    struct Pyramid,
    struct Integral,
    struct Histogram,
    struct Equalize,
    struct Clahe,
    struct Stats,
    struct Motion,
    struct SceneCut,
    struct Hog,
    struct Cascade,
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

const StageType& find_stage_type(std::string_view name) {
    std::vector<std::string_view> names;
    for (const StageType* type : stage_types()) {
        if (type->name == name) return *type;
        names.push_back(type->name);
    }
    throw UsageError(unknown_name("stage", name, names) + " 'framelane stages' lists them all");
}

}  // namespace framelane
