#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Equalize {
    static constexpr StageInfo info{.name = "equalize",
                                    .group = "Histogram",
                                    .help = "Spreads luma over the whole range, and keeps the colours.",
                                    .prepares_picture = true,
                                    .synonyms = "contrast equalise"};

    static void run(Step& step) { step.replace_luma(equalized(step.backend(), step.luma())); }
};

template const StageType& type_of<Equalize>();

}  // namespace framelane::stages
