#include "pipeline/engine/precompute.hpp"

#include "pipeline/engine/engine.hpp"

namespace framelane {

Precomputation precomputation_for(const Chain& chain, bool pictures_are_wanted) {
    Chain early;
    bool needs_order = false;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        needs_order |= stage.type->has_memory || stage.type->reads_results;
        if (needs_order)
            pictures_are_wanted |= stage.type->reads_picture;
        else
            early.push_back(stage);
    }
    const auto make = [=](Backend& backend) -> Precomputation::Step {
        return [engine = std::make_shared<Engine>(backend, early), stages = early.size(),
                pictures_are_wanted](SourceFrame& source) {
            engine->push(std::make_shared<SourceFrame>(source));
            const Frame done = engine->pop(Wait::to_the_end).value();
            PrecomputedStages kept{stages, done.output_of(""), done.reports, done.times};
            kept.last.annotations = done;
            if (!pictures_are_wanted) {
                kept.last.picture = {};
                source.pixels = {};
                source.planes_owner = nullptr;
            }
            source.precomputed = std::make_shared<const PrecomputedStages>(std::move(kept));
        };
    };
    return {make, pictures_are_wanted};
}

}  // namespace framelane
