#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Binarize {
    static constexpr StageInfo info{.name = "threshold",
                                    .group = "Filters",
                                    .help = "Makes white what is brighter than a level, and the rest black.",
                                    .reports = "`level`, with `mode=otsu`",
                                    .prepares_picture = true,
                                    .synonyms = "binarise binarize otsu"};

    enum class Mode : uint8_t { fixed, otsu, adaptive };
    Mode mode = Mode::fixed;
    int level = 127, radius = 15, offset = 5;
    bool invert = false;

    static void declare(Params<Binarize>& params) {
        params.add(&Binarize::mode,
                   {.name = "mode",
                    .help = "The level is given, found for each frame by Otsu's method, or the local mean.",
                    .choices = {"fixed", "otsu", "adaptive"}});
        params.add(&Binarize::level, {.name = "level", .help = "For `fixed`.", .limits = {0, 255}});
        params.add(&Binarize::radius, {.name = "radius",
                                       .help = "For `adaptive`: of the square that is averaged.",
                                       .unit = "px",
                                       .limits = {1, max_window_radius},
                                       .slider = {1, 100}});
        params.add(&Binarize::offset, {.name = "offset",
                                       .help = "For `adaptive`: subtracted from the mean.",
                                       .unit = "levels",
                                       .limits = {-255, 255},
                                       .slider = {-30, 30}});
        params.add(&Binarize::invert, {.name = "invert", .help = "Swaps black and white."});
    }

    void run(Step& step) const {
        if (mode == Mode::otsu) return run_otsu(step);
        Backend& backend = step.backend();
        const Picture& luma = step.luma();
        const Picture result = backend.image(luma.size);
        if (mode == Mode::fixed)
            backend.transform(Threshold{{}, level, invert}, luma, result);
        else
            backend.combine(Threshold{{}, -offset, invert}, luma,
                            window_means(backend, luma, radius, Border::replicate), result);
        step.replace(result);
    }

private:
    void run_otsu(Step& step) const {
        Backend& backend = step.backend();
        const auto table = backend.array<uint8_t>(levels);
        const auto found = backend.array<int>(1, Memory::host);
        backend.otsu_table(histogram_of(backend, step.luma()).data(), invert, found.data(), table.data());
        step.replace(looked_up(backend, step.luma(), table.data()));
        step.then([found](HostStep& done) { done.report("level", int64_t{found[0]}); });
    }
};

template const StageType& type_of<Binarize>();

}  // namespace framelane::stages
