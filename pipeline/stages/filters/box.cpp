#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct BoxBlur {
    static constexpr StageInfo info{.name = "box",
                                    .group = "Filters",
                                    .help =
                                        "Averages a square. Large ones come from the integral image, at a "
                                        "cost that does not follow their size.",
                                    .prepares_picture = true,
                                    .synonyms = "blur mean average smooth"};

    int radius = 3;

    static void declare(Params<BoxBlur>& params) {
        params.add(&BoxBlur::radius, {.name = "radius",
                                      .help = "The square's side is twice this, plus 1.",
                                      .unit = "px",
                                      .limits = {0, max_window_radius},
                                      .slider = {0, 50}});
    }

    void run(Step& step) const { step.replace(window_means(step.backend(), step.picture(), radius)); }
};

template const StageType& type_of<BoxBlur>();

}  // namespace framelane::stages
