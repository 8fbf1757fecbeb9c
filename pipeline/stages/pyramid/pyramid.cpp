#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Pyramid {
    static constexpr StageInfo info{
        .name = "pyramid",
        .group = "Pyramid",
        .help = "Shows one level of a Gaussian or Laplacian pyramid, or all of them side by side."};

    int level = 1;
    PyramidKind kind = PyramidKind::gaussian;
    bool mosaic = false;

    static void declare(Params<Pyramid>& params) {
        params.add(&Pyramid::level, {.name = "level",
                                     .help = "Each level is half as wide as the last; 0 is the input.",
                                     .limits = {0, 16},
                                     .slider = {0, 6}});
        params.add(
            &Pyramid::kind,
            {.name = "kind",
             .help = "A Laplacian level is what the next Gaussian one lacks, shown around middle gray.",
             .choices = {"gaussian", "laplacian"}});
        params.add(&Pyramid::mosaic,
                   {.name = "mosaic", .help = "Shows all levels. Stages that need positions cannot follow."});
    }

    void run(Step& step) const {
        if (mosaic) {
            check_picture_size(mosaic_size(step.size()));
            return step.replace(pyramid_mosaic(step.backend(), step.picture(), kind), std::nullopt);
        }
        Picture picture = step.picture();
        for (int i = 0; i < level; ++i) picture = halved(step.backend(), picture);
        if (kind == PyramidKind::laplacian)
            picture = pyramid_detail(step.backend(), picture, halved(step.backend(), picture));
        step.replace(picture);
    }
};

template const StageType& type_of<Pyramid>();

}  // namespace framelane::stages
