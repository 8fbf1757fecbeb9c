#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Bilateral {
    static constexpr StageInfo info{
        .name = "bilateral",
        .group = "Filters",
        .help = "Smooths noise and keeps edges, by averaging only pixels that are alike.",
        .prepares_picture = true,
        .synonyms = "blur denoise smooth noise"};

    int radius = 4;
    double sigma_space = 3, sigma_color = 30;

    static void declare(Params<Bilateral>& params) {
        params.add(&Bilateral::radius, {.name = "radius",
                                        .help = "Of the disc that is averaged.",
                                        .unit = "px",
                                        .limits = {1, max_bilateral_radius},
                                        .slider = {1, 8}});
        params.add(&Bilateral::sigma_space, {.name = "sigma_space",
                                             .help = "How quickly weight falls with distance.",
                                             .unit = "px",
                                             .limits = {0.1, 1000},
                                             .slider = {0.5, 10}});
        params.add(&Bilateral::sigma_color,
                   {.name = "sigma_color",
                    .help = "How quickly it falls with the difference, summed over the colours.",
                    .unit = "levels",
                    .limits = {0.1, 1000},
                    .slider = {1, 150}});
    }

    void prepare() { filter_ = BilateralFilter::make(radius, sigma_space, sigma_color); }

    void run(Step& step) const {
        const Picture result = step.backend().image_like(step.picture());
        step.backend().bilateral(step.picture(), result, filter_);
        step.replace(result);
    }

private:
    BilateralFilter filter_{};
};

template const StageType& type_of<Bilateral>();

}  // namespace framelane::stages
