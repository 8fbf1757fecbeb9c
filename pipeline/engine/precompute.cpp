#include "pipeline/engine/precompute.hpp"

namespace framelane {
namespace {

/// Stands in for a stage, and does only its `measure` phase.
class MeasureOnly final : public Stage {
public:
    explicit MeasureOnly(const StageSettings& settings) : stage_(settings.type->make(settings.values)) {}

    Needs needs() const override { return {.results = true}; }
    void load(Backend& backend) override { stage_->load(backend); }
    bool measures() const override { return true; }
    void measure(MeasureStep& step) override { stage_->measure(step); }
    void run(Step& /*step*/) override {}

private:
    std::unique_ptr<Stage> stage_;
};

bool reads_pixels(const Link& link) {
    return link.needs().pixels || link.measures();
}

bool reads_pixels_only_ahead_of_order(const Link& link) {
    return link.measures() && !link.needs().pixels && !link.needs().measures_in_order &&
           !link.settings().stand_in;
}

}  // namespace

Precomputation precomputation_for(const Engine& engine, Wanted wanted) {
    const std::span<const Link> links = engine.links();
    const auto ordered = std::ranges::find_if(
        links, [](const Link& link) { return !link.needs().takes_frames_in_any_order(); });
    Chain first_stages;
    for (const Link& link : std::span(links.begin(), ordered)) first_stages.push_back(link.settings());

    const size_t count = first_stages.size();
    const bool measures_next = wanted == Wanted::results && ordered != links.end() &&
                               reads_pixels_only_ahead_of_order(*ordered) &&
                               std::none_of(ordered + 1, links.end(), reads_pixels);
    if (measures_next) first_stages.push_back(ordered->settings());
    if (!measures_next && std::any_of(ordered, links.end(), reads_pixels)) wanted = Wanted::source;

    const auto make = [=](Backend& backend) -> Precomputation::Step {
        Chain chain = first_stages;
        if (measures_next) chain.back().stand_in = std::make_shared<MeasureOnly>(chain.back());
        return [=, own = std::make_shared<Engine>(backend, chain)](SourceFrame& source) {
            own->push(std::make_shared<SourceFrame>(source));
            const Frame done = own->pop(Wait::to_the_end).value();
            PrecomputedStages kept{count, done.output_of(""), done.reports, done.times, measures_next};
            if (kept.times.size() > count) kept.times.pop_back();
            kept.last.annotations = done;
            if (wanted == Wanted::results) kept.last.picture = {};
            // A video reuses the decoded samples, but only for a picture of their size.
            if (wanted == Wanted::results || (wanted == Wanted::picture && done.size() != source.size)) {
                source.pixels = {};
                source.planes_owner = nullptr;
            }
            source.precomputed = std::make_shared<const PrecomputedStages>(std::move(kept));
        };
    };
    return {make, wanted != Wanted::results};
}

}  // namespace framelane
