#include <map>

#include "kernels/recoloring.hpp"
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
        if (black == 0 && white == 255 && gamma == 1 && !invert) return;
        Backend& backend = step.backend();
        const StoredPicture& stored = step.stored();
        // Whole bytes are much quicker, and lose nothing of such a picture.
        if (!stored.has_planes() || stored.shows_without_loss()) {
            if (table_.empty()) table_ = backend.upload<uint8_t>(make_table<uint8_t>(8));
            const Picture picture = stored.has_planes() ? step.picture() : std::get<Picture>(stored.pixels);
            return step.replace_samples({looked_up(backend, picture, table_.data())});
        }
        const int depth = working_depth(stored.coding());
        Array<uint16_t>& table = deep_tables_[depth];
        if (table.empty()) table = backend.upload<uint16_t>(make_table<uint16_t>(depth));
        step.replace_samples(recolored(backend, stored, stored.coding(), depth, ByCurve{table.data()}));
    }

private:
    template <class Level>
    std::vector<Level> make_table(int depth) const {
        const int top = (1 << depth) - 1;
        std::vector<Level> table;
        for (int level = 0; level <= top; ++level) {
            const double value =
                std::pow(std::clamp((255.0 * level / top - black) / (white - black), 0.0, 1.0), 1 / gamma);
            table.push_back(static_cast<Level>(std::lround(top * (invert ? 1 - value : value))));
        }
        return table;
    }

    Array<uint8_t> table_;
    std::map<int, Array<uint16_t>> deep_tables_;  // By depth.
};

template const StageType& type_of<Levels>();

}  // namespace framelane::stages
