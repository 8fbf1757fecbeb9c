#include "pipeline/stages/define.hpp"

namespace framelane::stages {

template <Extreme Kind>
struct Morphology {
    int radius = 1;

    template <class Definition>
    static void declare(Params<Definition>& params) {
        params.add(&Morphology::radius, {.name = "radius",
                                         .help = "The square's side is twice this, plus 1.",
                                         .unit = "px",
                                         .limits = {0, 1000},
                                         .slider = {0, 20}});
    }

    void run(Step& step) const {
        if (radius > 0) step.replace(morphed(step.backend(), step.picture(), radius, Kind));
    }
};

struct Erode : Morphology<Extreme::least> {
    static constexpr StageInfo info{
        .name = "erode",
        .group = "Filters",
        .help = "Shrinks bright areas: each pixel becomes the darkest in its square.",
        .prepares_picture = true,
        .synonyms = "morphology minimum"};
};

struct Dilate : Morphology<Extreme::greatest> {
    static constexpr StageInfo info{
        .name = "dilate",
        .group = "Filters",
        .help = "Grows bright areas: each pixel becomes the brightest in its square.",
        .prepares_picture = true,
        .synonyms = "morphology maximum"};
};

template const StageType& type_of<Erode>();
template const StageType& type_of<Dilate>();

}  // namespace framelane::stages
