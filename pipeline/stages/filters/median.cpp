#include "kernels/ops/median.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Median {
    static constexpr StageInfo info{
        .name = "median",
        .group = "Filters",
        .help = "Removes specks and keeps edges. Radii 1 and 2 are by far the quickest.",
        .prepares_picture = true,
        .synonyms = "denoise despeckle noise"};

    int radius = 1;

    static void declare(Params<Median>& params) {
        params.add(&Median::radius, {.name = "radius",
                                     .help = "The square's side is twice this, plus 1.",
                                     .unit = "px",
                                     .limits = {0, max_median_radius},
                                     .slider = {0, 8}});
    }

    void run(Step& step) const {
        if (radius == 0) return;
        const Picture result = step.backend().image_like(step.picture());
        step.backend().median(step.picture(), result, radius);
        step.replace(result);
    }
};

template const StageType& type_of<Median>();

}  // namespace framelane::stages
