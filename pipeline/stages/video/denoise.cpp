#include "kernels/denoise.hpp"

#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Denoise {
    static constexpr StageInfo info{
        .name = "denoise",
        .group = "Video",
        .help =
            "Removes noise, with the help of three frames on either side. It follows "
            "motion, and leaves clean footage alone.",
        .reports = "`noise`, the standard deviation that it takes luma's noise to have",
        .prepares_picture = true,
        .synonyms = "noise grain temporal nlmeans hqdn3d"};

    double strength = 0;

    static void declare(Params<Denoise>& params) {
        params.add(&Denoise::strength,
                   {.name = "strength",
                    .help = "The standard deviation of the noise. 0 estimates it for each frame.",
                    .unit = "levels",
                    .limits = {0, 100},
                    .slider = {0, 30},
                    .zero = "estimated"});
    }

    static Needs needs() { return {.order = true, .frames_ahead = reach, .pictures_behind = reach}; }

    static void measure(MeasureStep& step) {
        step.then(
            [frame = NoisyFrame(step.backend(), step.stored())](HostStep& done) { done.attach(frame); });
    }

    void run(Step& step) const {
        const NoisyFrame now = *step.ahead(0).attachments.find<NoisyFrame>();
        Earlier earlier = step.state<Earlier>() != nullptr ? *step.state<Earlier>() : Earlier{};
        std::vector<const NoisyFrame*> others;
        for (int distance = 1; distance <= reach; ++distance) {
            if (distance <= std::ssize(earlier)) others.push_back(&earlier[distance - 1]);
            if (distance <= step.frames_ahead())
                others.push_back(step.ahead(distance).attachments.find<NoisyFrame>());
        }
        std::erase_if(others, [&](const NoisyFrame* other) { return !other->is_like(now); });

        Backend& backend = step.backend();
        const Denoised result = denoised(backend, step.stored(), now, others, strength);
        step.replace_samples(result.samples);
        step.then([noise = backend.download(result.noise)](HostStep& done) {
            done.report("noise", std::sqrt(noise[0].variance()) / (1 << denoise_bits));
        });

        earlier.insert(earlier.begin(), now);
        if (earlier.size() > reach) earlier.pop_back();
        step.set_state(std::move(earlier));
    }

private:
    static constexpr int reach = max_match_targets / 2;
    using Earlier = std::vector<NoisyFrame>;  // The latest first.
};

template const StageType& type_of<Denoise>();

}  // namespace framelane::stages
