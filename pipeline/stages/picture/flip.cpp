#include "pipeline/stages/define.hpp"
#include "pipeline/stages/picture/turning.hpp"

namespace framelane::stages {

struct Flip {
    static constexpr StageInfo info{.name = "flip",
                                    .group = "Picture",
                                    .help = "Mirrors the picture.",
                                    .prepares_picture = true,
                                    .synonyms = "mirror hflip vflip"};

    enum class Direction : uint8_t { horizontal, vertical };
    Direction direction = Direction::horizontal;

    static void declare(Params<Flip>& params) {
        params.add(&Flip::direction, {.name = "direction",
                                      .help = "Swaps left and right, or top and bottom.",
                                      .choices = {"horizontal", "vertical"}});
    }

    void run(Step& step) const {
        reorient(step,
                 {.flip_x = direction == Direction::horizontal, .flip_y = direction == Direction::vertical});
    }
};

template const StageType& type_of<Flip>();

}  // namespace framelane::stages
