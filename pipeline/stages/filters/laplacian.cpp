#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Laplacian {
    static constexpr StageInfo info{
        .name = "laplacian",
        .group = "Filters",
        .help = "Shows fine detail: the absolute second derivative, from each pixel's four neighbours.",
        .prepares_picture = true,
        .synonyms = "edges"};

    static void run(Step& step) {
        step.replace(edge_strengths(step.backend(), step.picture(), EdgeFilter::laplacian));
    }
};

template const StageType& type_of<Laplacian>();

}  // namespace framelane::stages
