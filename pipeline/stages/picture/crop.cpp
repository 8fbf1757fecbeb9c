#include <fmt/format.h>

#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Crop {
    static constexpr StageInfo info{.name = "crop",
                                    .group = "Picture",
                                    .help = "Keeps a rectangle, which must lie inside the picture.",
                                    .shape = Shape::rectangle,
                                    .prepares_picture = true,
                                    .synonyms = "cut trim zoom roi"};

    int x = 0, y = 0, width = 0, height = 0;

    static void declare(Params<Crop>& params) {
        const auto position = [](std::string_view name, std::string_view help, std::string_view zero = "") {
            return Param{.name = name,
                         .help = help,
                         .unit = "source px",
                         .limits = {0, max_side},
                         .slider = {0, 1920},
                         .zero = zero};
        };
        params.add(&Crop::x, position("x", "Left edge."));
        params.add(&Crop::y, position("y", "Top edge."));
        params.add(&Crop::width, position("width", "0 reaches to the right edge.", "to the edge"));
        params.add(&Crop::height, position("height", "0 reaches to the bottom edge.", "to the edge"));
    }

    void run(Step& step) const {
        const Mapping map = step.mapping();
        const Size size = step.size();
        const Box wanted = map.to_picture({1.0 * x, 1.0 * y, 1.0 * width, 1.0 * height});
        const auto whole = [](double edge) { return static_cast<int>(std::lround(edge)); };
        const int left = whole(wanted.x), top = whole(wanted.y);
        const Rect rect{left, top, (width > 0 ? whole(wanted.right()) : size.width) - left,
                        (height > 0 ? whole(wanted.bottom()) : size.height) - top};
        if (rect.empty() || intersection(rect, size) != rect) {
            const Box shown = map.to_source(box_of(size));
            throw Error(fmt::format("{}x{} at ({}, {}) is not inside the picture, which is {}x{} at ({}, {})",
                                    width, height, x, y, whole(shown.width), whole(shown.height),
                                    whole(shown.x), whole(shown.y)));
        }
        // A copy, because kernels are fastest on aligned rows.
        step.replace(copied(step.backend(), step.picture().crop(rect)),
                     map.showing({1.0 * left, 1.0 * top, 1.0 * rect.width, 1.0 * rect.height}, rect.size()));
    }
};

template const StageType& type_of<Crop>();

}  // namespace framelane::stages
