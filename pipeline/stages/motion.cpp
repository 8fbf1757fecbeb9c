#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Motion {
    static constexpr StageInfo info{
        .name = "motion",
        .group = "Measures",
        .help = "Finds what differs from a running average of luma, and shows it in white.",
        .reports = "`fraction` of the pixels that move, and `strength`, their mean difference",
        .has_memory = true};

    enum class Show : uint8_t { mask, moving, background, picture };
    int threshold = 25;
    double rate = 0.05;
    Show show = Show::mask;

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
    }

    void run(Step& step) const {
        Backend& backend = step.backend;
        const Picture luma = step.luma();
        const auto [before, frames] = remembered(step);
        const Picture background = backend.image(luma.size), difference = backend.image(luma.size),
                      mask = backend.image(luma.size);
        backend.transform(RoundAverage{}, before, background);
        backend.combine(AbsoluteDifference{}, luma, background, difference);
        backend.transform(Threshold{{}, threshold, false}, difference, mask);

        const Average after = backend.image<int32_t>(luma.size);
        // The first frames count alike, or whoever stood in the very first would haunt the mask for long.
        const double least = rate > 0 && frames < warm_up_frames ? 1.0 / (frames + 1) : 0;
        const auto update = [&](double share) {
            return UpdateAverage{static_cast<int>(std::lround(std::max(share, least) * 65536))};
        };
        backend.combine(update(rate), before, luma, after);
        backend.combine(update(rate / 4), before, luma, after, mask);
        step.remember(Background{after, std::min(frames + 1, warm_up_frames)});

        step.then([moving = statistics_of(backend, difference, mask), area = luma.size.area()](Step& done) {
            const double count = moving[0].count;
            done.report("fraction", count / static_cast<double>(area));
            done.report("strength", count > 0 ? static_cast<double>(moving[0].sum) / count : 0);
        });
        if (show == Show::mask) step.replace(mask);
        if (show == Show::background) step.replace(background);
        if (show == Show::moving) step.replace(on_black(backend, step.picture(), mask));
    }

private:
    using Average = Image<int32_t>;

    static constexpr int warm_up_frames = 16;

    struct Background {
        Average average;
        int frames;
    };

    static Background remembered(Step& step) {
        const auto* kept = step.memory<Background>();
        if (kept != nullptr && kept->average.size == step.frame.size()) return *kept;
        Average first = step.backend.image<int32_t>(step.frame.size());
        step.backend.transform(StartAverage{}, step.luma(), first);
        return {first, 0};
    }

    static Picture on_black(Backend& backend, ConstPixels picture, ConstPixels mask) {
        Picture result = backend.image_like(picture);
        fill(backend, result, 0);
        copy_masked(backend, picture, result, mask);
        return result;
    }
};

template const StageType& type_of<Motion>();

}  // namespace framelane::stages
