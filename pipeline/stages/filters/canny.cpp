#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Canny {
    static constexpr StageInfo info{
        .name = "canny",
        .group = "Filters",
        .help = "Finds thin, connected edges in luma. Blur a noisy picture first.",
        .prepares_picture = true,
        .synonyms = "edges outline contour"};

    double low = 50, high = 150;

    static void declare(Params<Canny>& params) {
        params.add(&Canny::low,
                   {.name = "low",
                    .help = "An edge continues while the sum of its two absolute derivatives is above this.",
                    .limits = {0, 10000},
                    .slider = {0, 500}});
        params.add(&Canny::high, {.name = "high",
                                  .help = "An edge must rise above this somewhere.",
                                  .limits = {0, 10000},
                                  .slider = {0, 500}});
    }

    void run(Step& step) const {
        step.replace(canny_edges(step.backend(), step.luma(), static_cast<int>(low), static_cast<int>(high)));
    }
};

template const StageType& type_of<Canny>();

}  // namespace framelane::stages
