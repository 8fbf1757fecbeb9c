#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Gray {
    static constexpr StageInfo info{
        .name = "gray",
        .group = "Picture",
        .help = "Keeps only luma, which makes later filters several times cheaper.",
        .prepares_picture = true,
        .synonyms = "grey grayscale greyscale monochrome"};

    static void run(Step& step) { step.replace(step.luma()); }
};

template const StageType& type_of<Gray>();

}  // namespace framelane::stages
