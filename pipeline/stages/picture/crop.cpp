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
        // A rectangle that followed the source would shake again.
        const Mapping fixed = map.steady ? *map.steady : map;
        const Box shown = fixed.to_source(box_of(size));
        const Box wanted =
            fixed.to_picture({1.0 * x, 1.0 * y, width > 0 ? width : std::max(shown.right() - x, 0.0),
                              height > 0 ? height : std::max(shown.bottom() - y, 0.0)});
        const auto whole = [](double edge) { return static_cast<int>(std::lround(edge)); };
        const int left = whole(wanted.x), top = whole(wanted.y);
        const Rect rect{left, top, whole(wanted.right()) - left, whole(wanted.bottom()) - top};
        if (rect.empty() || intersection(rect, size) != rect) {
            throw Error(fmt::format("{}x{} at ({}, {}) is not inside the picture, which is {}x{} at ({}, {})",
                                    width, height, x, y, whole(shown.width), whole(shown.height),
                                    whole(shown.x), whole(shown.y)));
        }
        step.replace_stored(
            cut_out(step.backend(), step.stored(), rect),
            map.showing({1.0 * left, 1.0 * top, 1.0 * rect.width, 1.0 * rect.height}, rect.size()));
    }

private:
    /// Where pixels are not square, it takes the nearest whole samples.
    static StoredPicture cut_out(Backend& backend, const StoredPicture& picture, Rect rect) {
        const auto in_samples = [](int start, int length, int shown, int stored) {
            const auto nearest = [&](int place) {
                return static_cast<int>(std::lround(1.0 * place * stored / shown));
            };
            const int first = std::min(nearest(start), stored - 1);
            return std::pair(first, std::max(nearest(start + length) - first, 1));
        };
        const auto [left, columns] =
            in_samples(rect.x, rect.width, picture.size.width, picture.size_in_samples().width);
        const auto [top, rows] =
            in_samples(rect.y, rect.height, picture.size.height, picture.size_in_samples().height);
        StoredPicture result = picture.with(cropped(backend, picture, {left, top, columns, rows}));
        result.size = rect.size();
        if (top % 2 == 1) result.field_order = reversed(picture.field_order);
        return result;
    }
};

template const StageType& type_of<Crop>();

}  // namespace framelane::stages
