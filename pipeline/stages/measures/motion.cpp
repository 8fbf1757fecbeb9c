#include "kernels/background.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Motion {
    static constexpr StageInfo info{
        .name = "motion",
        .group = "Measures",
        .help = "Finds what differs from a running average of luma, and shows it in white.",
        .reports = "`fraction` of the pixels that move, and `strength`, their mean difference",
        .synonyms = "movement background"};

    enum class Show : uint8_t { mask, moving, background, picture };
    int threshold = Background::usual_threshold;
    double rate = Background::usual_rate;
    Show show = Show::mask;
    bool exposure = true, ghosts = true;

    static void declare(Params<Motion>& params) {
        params.add(&Motion::threshold, {.name = "threshold",
                                        .help = "A pixel moves if it differs from the background by more.",
                                        .unit = "levels",
                                        .limits = {0, 255},
                                        .slider = {0, 100}});
        params.add(&Motion::rate,
                   {.name = "rate",
                    .help = "Each frame's share in the background. Moving pixels get a quarter of it, "
                            "once the first 16 frames have been averaged.",
                    .limits = {0, 1},
                    .slider = {0.001, 0.5}});
        params.add(&Motion::show,
                   {.name = "show",
                    .help = "The mask, only what moves, the background, or the picture as it came.",
                    .choices = {"mask", "moving", "background", "picture"}});
        params.add(
            &Motion::exposure,
            {.name = "exposure",
             .help = "Follows a shift of the whole picture's brightness at once, unless `rate` is 0."});
        params.add(&Motion::ghosts, {.name = "ghosts",
                                     .help = "Soon clears the place that something has left, such as what "
                                             "stood in the first frames, unless `rate` is 0."});
    }

    static Needs needs() { return {.order = true}; }

    void run(Step& step) const {
        Backend& backend = step.backend();
        const auto [background, difference, mask, next] =
            find_movement(backend, step.luma(), step.state<Background>(), threshold,
                          {rate, exposure && rate > 0, ghosts && rate > 0});
        step.set_state(next);

        step.then(
            [moving = statistics_of(backend, difference, mask), area = mask.size.area()](HostStep& done) {
                const double count = moving[0].count;
                done.report("fraction", count / static_cast<double>(area));
                done.report("strength", count > 0 ? static_cast<double>(moving[0].sum) / count : 0);
            });
        if (show == Show::mask) step.replace(mask);
        if (show == Show::background) step.replace(background);
        if (show == Show::moving) step.replace(on_black(backend, step.picture(), mask));
    }

private:
    static Picture on_black(Backend& backend, ConstPixels picture, ConstPixels mask) {
        Picture result = backend.image_like(picture);
        fill(backend, result, 0);
        copy_masked(backend, picture, result, mask);
        return result;
    }
};

template const StageType& type_of<Motion>();

}  // namespace framelane::stages
