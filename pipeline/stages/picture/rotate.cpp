#include <numbers>

#include "pipeline/stages/define.hpp"
#include "pipeline/stages/picture/turning.hpp"

namespace framelane::stages {

struct Rotate {
    static constexpr StageInfo info{
        .name = "rotate",
        .group = "Picture",
        .help =
            "Turns the picture clockwise. A quarter turn swaps width and height. Any "
            "other angle keeps the size, and leaves black corners.",
        .prepares_picture = true,
        .synonyms = "turn straighten tilt transpose horizon"};

    double angle = 90;

    static void declare(Params<Rotate>& params) {
        params.add(&Rotate::angle, {.name = "angle",
                                    .help = "A negative one turns the other way.",
                                    .unit = "degrees",
                                    .limits = {-360, 360},
                                    .slider = {-180, 180}});
    }

    void run(Step& step) const {
        if (std::fmod(angle, 90) != 0)
            return warp(step, Mapping::of_turned(step.size(), angle * std::numbers::pi / 180),
                        Surround::black);
        reorient(step, Orientation::of_quarters(static_cast<int>(std::lround(angle / 90 + 4) % 4)));
    }
};

template const StageType& type_of<Rotate>();

}  // namespace framelane::stages
