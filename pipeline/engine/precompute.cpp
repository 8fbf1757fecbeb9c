#include "pipeline/engine/precompute.hpp"

namespace framelane {

Precomputation precomputation_for(const Engine& engine, bool pictures_are_wanted) {
    Chain first_stages;
    bool needs_order = false;
    for (const Link& link : engine.links()) {
        needs_order |= !link.needs().takes_frames_in_any_order();
        if (needs_order)
            pictures_are_wanted |= link.needs().pixels || link.measures();
        else
            first_stages.push_back(link.settings());
    }
    const auto make = [=](Backend& backend) -> Precomputation::Step {
        return [own = std::make_shared<Engine>(backend, first_stages),
                pictures_are_wanted](SourceFrame& source) {
            own->push(std::make_shared<SourceFrame>(source));
            const Frame done = own->pop(Wait::to_the_end).value();
            PrecomputedStages kept{own->links().size(), done.output_of(""), done.reports, done.times};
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
