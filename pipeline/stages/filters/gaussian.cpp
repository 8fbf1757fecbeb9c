#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Gaussian {
    static constexpr StageInfo info{.name = "gaussian",
                                    .group = "Filters",
                                    .help = "Blurs smoothly.",
                                    .prepares_picture = true,
                                    .synonyms = "blur smooth soften gblur"};

    double sigma = 2;
    Border border = Border::reflect;

    static void declare(Params<Gaussian>& params) {
        params.add(&Gaussian::sigma, {.name = "sigma",
                                      .help = "Width of the blur, which reaches three sigmas either way.",
                                      .unit = "px",
                                      .limits = {0.1, 80},
                                      .slider = {0.3, 16}});
        params.add(&Gaussian::border, border_param());
    }

    void run(Step& step) const {
        step.replace(filtered(step.backend(), step.picture(), SeparableFilter::gaussian(sigma), border));
    }
};

template const StageType& type_of<Gaussian>();

}  // namespace framelane::stages
