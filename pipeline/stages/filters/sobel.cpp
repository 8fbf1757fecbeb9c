#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Sobel {
    static constexpr StageInfo info{.name = "sobel",
                                    .group = "Filters",
                                    .help = "Shows the strength of edges, from 3x3 derivatives.",
                                    .prepares_picture = true,
                                    .synonyms = "edges gradient"};

    EdgeFilter direction = EdgeFilter::sobel_magnitude;

    static void declare(Params<Sobel>& params) {
        params.add(&Sobel::direction,
                   {.name = "direction",
                    .help = "The gradient's length, or the absolute derivative along one axis.",
                    .choices = {"both", "x", "y"}});
    }

    void run(Step& step) const { step.replace(edge_strengths(step.backend(), step.picture(), direction)); }
};

template const StageType& type_of<Sobel>();

}  // namespace framelane::stages
