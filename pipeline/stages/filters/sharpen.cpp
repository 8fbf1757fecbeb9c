#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Sharpen {
    static constexpr StageInfo info{.name = "sharpen",
                                    .group = "Filters",
                                    .help = "Boosts the detail that a blur would remove.",
                                    .prepares_picture = true,
                                    .synonyms = "unsharp crisp"};

    double sigma = 1.5, amount = 0.8;

    static void declare(Params<Sharpen>& params) {
        params.add(&Sharpen::sigma, {.name = "sigma",
                                     .help = "Size of the detail.",
                                     .unit = "px",
                                     .limits = {0.1, 80},
                                     .slider = {0.3, 8}});
        params.add(
            &Sharpen::amount,
            {.name = "amount", .help = "Strength; 0 changes nothing.", .limits = {0, 20}, .slider = {0, 4}});
    }

    void run(Step& step) const {
        const Picture& picture = step.picture();
        const Picture result = filtered(step.backend(), picture, SeparableFilter::gaussian(sigma));
        step.backend().combine(AddDetail{{}, static_cast<int>(std::lround(256 * amount))}, picture, result,
                               result);
        step.replace(result);
    }
};

template const StageType& type_of<Sharpen>();

}  // namespace framelane::stages
