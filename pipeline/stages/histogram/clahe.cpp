#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Clahe {
    static constexpr StageInfo info{
        .name = "clahe",
        .group = "Histogram",
        .help = "Equalises luma locally, with a limit on the contrast gained, and keeps the colours.",
        .prepares_picture = true,
        .synonyms = "contrast dark night brighten"};

    double clip = 2;
    int tiles = 8;

    static void declare(Params<Clahe>& params) {
        params.add(&Clahe::clip, {.name = "clip",
                                  .help = "The most that contrast is raised by; 0 means no limit.",
                                  .limits = {0, 10000},
                                  .slider = {1, 16},
                                  .zero = "no limit"});
        params.add(&Clahe::tiles, {.name = "tiles",
                                   .help = "Along each side of the picture.",
                                   .limits = {1, 128},
                                   .slider = {1, 32}});
    }

    void run(Step& step) const {
        step.replace_luma(clahe_equalized(step.backend(), step.luma(), tiles, clip));
    }
};

template const StageType& type_of<Clahe>();

}  // namespace framelane::stages
