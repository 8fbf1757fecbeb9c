#include "pipeline/engine/precompute.hpp"

#include "pipeline/engine/engine.hpp"

namespace framelane {

EarlyWork head_start_on(const Chain& chain, bool pictures_are_wanted) {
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
    const auto make = [=](Backend& backend) -> EarlyWork::Step {
        return [engine = std::make_shared<Engine>(backend, early), stages = early.size(),
                pictures_are_wanted](SourceFrame& source) {
            engine->push(std::make_shared<SourceFrame>(source));
            const Frame done = engine->pop(Wait::to_the_end).value();
            HeadStart kept{stages, done.tap(""), done.reports, done.times};
            kept.last.findings = done;
            if (!pictures_are_wanted)
                kept.last.picture = {}, source.pixels = {}, source.planes_owner = nullptr;
            source.head_start = std::make_shared<const HeadStart>(std::move(kept));
        };
    };
    return {make, pictures_are_wanted};
}

}  // namespace framelane
