#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Resize {
    static constexpr StageInfo info{
        .name = "resize",
        .group = "Picture",
        .help = "Changes the size: by averaging areas when it shrinks, and bilinearly when it enlarges.",
        .prepares_picture = true,
        .synonyms = "scale shrink enlarge"};

    int width = 0, height = 0;
    double scale = 0.5;

    static void declare(Params<Resize>& params) {
        params.add(&Resize::width, {.name = "width",
                                    .help = "0 keeps the proportions.",
                                    .unit = "px",
                                    .limits = {0, max_side},
                                    .slider = {0, 3840},
                                    .zero = "automatic"});
        params.add(&Resize::height, {.name = "height",
                                     .help = "0 keeps the proportions.",
                                     .unit = "px",
                                     .limits = {0, max_side},
                                     .slider = {0, 2160},
                                     .zero = "automatic"});
        params.add(&Resize::scale, {.name = "scale",
                                    .help = "Applies when width and height are both 0.",
                                    .limits = {0.001, 16},
                                    .slider = {0.1, 2}});
    }

    void run(Step& step) const {
        const Size from = step.size();
        double factor = scale;
        if (width > 0) factor = 1.0 * width / from.width;
        if (height > 0) factor = 1.0 * height / from.height;
        const auto side = [&](int given, int old) {
            return given > 0 ? given : std::max(static_cast<int>(std::lround(old * factor)), 1);
        };
        const Size size{side(width, from.width), side(height, from.height)};
        check_picture_size(size);
        if (size == from) return;
        const StoredPicture& picture = step.stored();
        StoredPicture result = picture.with(resized(step.backend(), picture, size));
        result.size = size;
        result.format.pixel_shape = {};
        if (size.height != picture.size_in_samples().height) result.field_order = FieldOrder::progressive;
        step.replace_stored(std::move(result), step.has_mapping()
                                                   ? std::optional(step.mapping().showing(box_of(from), size))
                                                   : std::nullopt);
    }
};

template const StageType& type_of<Resize>();

}  // namespace framelane::stages
