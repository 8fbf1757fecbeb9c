#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Tonemap {
    static constexpr StageInfo info{
        .name = "tonemap",
        .group = "Picture",
        .help =
            "Converts HDR and wide colours to those of an ordinary screen here, and not at the chain's end. "
            "Put it before a `lut` or `levels` that is meant for such a picture.",
        .prepares_picture = true,
        .synonyms = "hdr sdr hlg pq gamut rec709"};

    static void run(Step& step) {
        if (!step.stored().tone_curves.empty()) step.replace(step.picture());
    }
};

template const StageType& type_of<Tonemap>();

}  // namespace framelane::stages
