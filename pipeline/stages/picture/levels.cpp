#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Levels {
    static constexpr StageInfo info{.name = "levels",
                                    .group = "Picture",
                                    .help = "Stretches contrast and bends brightness, alike in each colour.",
                                    .prepares_picture = true,
                                    .synonyms = "brightness brighten contrast gamma exposure"};

    int black = 0, white = 255;
    double gamma = 1;
    bool invert = false;

    static void declare(Params<Levels>& params) {
        params.add(&Levels::black,
                   {.name = "black", .help = "The level that becomes black.", .limits = {0, 254}});
        params.add(&Levels::white,
                   {.name = "white", .help = "The level that becomes white.", .limits = {1, 255}});
        params.add(&Levels::gamma, {.name = "gamma",
                                    .help = "Above 1 brightens the middle tones.",
                                    .limits = {0.05, 20},
                                    .slider = {0.25, 4}});
        params.add(&Levels::invert, {.name = "invert", .help = "Makes a negative."});
    }

    void prepare() const {
        if (black >= white) throw UsageError("black must be less than white");
    }

    void run(Step& step) {
        if (table_.empty()) table_ = step.backend().upload<uint8_t>(make_table());
        step.replace(looked_up(step.backend(), step.picture(), table_.data()));
    }

private:
    std::vector<uint8_t> make_table() const {
        std::vector<uint8_t> table;
        for (int level = 0; level < levels; ++level) {
            const double value =
                std::pow(std::clamp(1.0 * (level - black) / (white - black), 0.0, 1.0), 1 / gamma);
            table.push_back(static_cast<uint8_t>(std::lround(255 * (invert ? 1 - value : value))));
        }
        return table;
    }

    Array<uint8_t> table_;
};

template const StageType& type_of<Levels>();

}  // namespace framelane::stages
