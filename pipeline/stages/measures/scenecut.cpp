#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct SceneCut {
    static constexpr StageInfo info{
        .name = "scenecut",
        .group = "Measures",
        .help = "Compares each frame's luma with the last one's.",
        .reports = "`distance` from 0 to 1, and `cut` where it is above the threshold",
        .only_measures = true,
        .synonyms = "shot cut scene"};

    Metric metric = Metric::l1;
    double threshold = 0.3;

    static void declare(Params<SceneCut>& params) {
        params.add(&SceneCut::metric, {.name = "metric",
                                       .help = "L1 or L2 between histograms, which ignore motion, or Hamming "
                                               "between hashes, which ignore brightness.",
                                       .choices = {"l1", "l2", "hamming"}});
        params.add(
            &SceneCut::threshold,
            {.name = "threshold",
             .help = "The greatest distance within a scene. `l2` wants about a tenth of what the others do.",
             .limits = {0, 1}});
    }

    static Needs needs() { return {.order = true}; }

    void run(Step& step) const {
        const Signature now{
            metric == Metric::hamming ? hash(step) : histogram_of(step.backend(), step.luma()), step.size(),
            metric};
        const auto* kept = step.state<Signature>();
        // A first frame is compared with itself, and so is one of a new size, whose counts would not compare.
        const Signature& last =
            kept != nullptr && kept->size == now.size && kept->metric == metric ? *kept : now;
        const auto result = step.backend().array<uint64_t>(1, Memory::host);
        const Size one_row{static_cast<int>(now.words.size()), 1};
        step.backend().distances(metric, {now.words.data(), one_row}, {last.words.data(), one_row},
                                 result.data());
        step.then([*this, result, size = now.size](HostStep& done) {
            const double distance =
                normalized(static_cast<double>(result[0]), static_cast<double>(size.area()));
            done.report("distance", distance);
            done.report("cut", distance > threshold);
        });
        step.set_state(now);
    }

private:
    struct Signature {
        Array<uint32_t> words;
        Size size;
        Metric metric;
    };

    static constexpr Size thumbnail = DifferenceHash::thumbnail_size;

    static Array<uint32_t> hash(Step& step) {
        Picture small = step.luma();
        while (small.size.width > 16 * thumbnail.width)
            small = halved(step.backend(), small);  // Quicker than one long average.
        small = resized(step.backend(), small, thumbnail);
        auto words = step.backend().array<uint32_t>(thumbnail.height);
        step.backend().for_each_pixel({1, thumbnail.height}, DifferenceHash{small, words.data()});
        return words;
    }

    double normalized(double distance, double pixels) const {
        if (metric == Metric::hamming) return distance / ((thumbnail.width - 1) * thumbnail.height);
        return metric == Metric::l1 ? distance / (2 * pixels) : std::sqrt(distance / 2) / pixels;
    }
};

template const StageType& type_of<SceneCut>();

}  // namespace framelane::stages
