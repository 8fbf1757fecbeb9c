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

class FirstStages final : public Precomputer {
public:
    /// With `measures_next`, the last stage of `chain` only measures.
    FirstStages(Backend& backend, const Chain& chain, bool measures_next, Wanted wanted)
        : engine_(backend, chain),
          stages_(chain.size() - (measures_next ? 1 : 0)),
          measures_next_(measures_next),
          wanted_(wanted) {
        // A network's rounds follow each other, so the decoder would stand idle for most of a frame's time.
        for (const StageInstance& instance : engine_.instances())
            room_ = std::max<size_t>(room_, instance.needs().frames_aside);
    }

    void start(SourceFrame& frame) override {
        engine_.push(std::make_shared<SourceFrame>(frame));
        under_way_.push_back(&frame);
    }

    bool finish_oldest(bool must) override {
        const std::optional<Frame> done =
            engine_.pop(must || under_way_.size() >= room_ ? Wait::to_the_end : Wait::no);
        if (!done) return false;
        keep(*done, *under_way_.front());
        under_way_.pop_front();
        return true;
    }

private:
    void keep(const Frame& done, SourceFrame& source) const {
        PrecomputedStages kept{stages_, done.output_of(""), done.reports, done.times, measures_next_};
        if (kept.times.size() > stages_) kept.times.pop_back();
        kept.last.annotations = done;
        if (wanted_ == Wanted::results) kept.last.picture = {};
        // A video reuses the decoded samples, but only for a picture of their size.
        if (wanted_ == Wanted::results || (wanted_ == Wanted::picture && done.size() != source.size)) {
            source.pixels = {};
            source.planes_owner = nullptr;
        }
        source.precomputed = std::make_shared<const PrecomputedStages>(std::move(kept));
    }

    Engine engine_;
    size_t stages_, room_ = 1;
    bool measures_next_;
    Wanted wanted_;
    std::deque<SourceFrame*> under_way_;
};

bool reads_pixels_only_ahead_of_order(const StageInstance& instance) {
    return instance.measures() && !instance.needs().pixels && !instance.needs().measures_in_order &&
           !instance.settings().substitute;
}

}  // namespace

Precomputation precomputation_for(const Engine& engine, Wanted wanted) {
    const std::span<const StageInstance> instances = engine.instances();
    const auto ordered = std::ranges::find_if(instances, [](const StageInstance& instance) {
        return !instance.needs().takes_frames_in_any_order();
    });
    Chain first_stages;
    for (const StageInstance& instance : std::span(instances.begin(), ordered))
        first_stages.push_back(instance.settings());

    const auto reads_pixels = [is_painting_seen = wanted != Wanted::results](const StageInstance& instance) {
        return instance.measures() ||
               (instance.needs().pixels && (is_painting_seen || !instance.needs().only_paints));
    };
    const bool measures_next = wanted == Wanted::results && ordered != instances.end() &&
                               reads_pixels_only_ahead_of_order(*ordered) &&
                               std::none_of(ordered + 1, instances.end(), reads_pixels);
    if (measures_next) first_stages.push_back(ordered->settings());
    if (!measures_next && std::any_of(ordered, instances.end(), reads_pixels)) wanted = Wanted::source;

    const auto make = [=](Backend& backend) {
        Chain chain = first_stages;
        if (measures_next) chain.back().substitute = std::make_shared<MeasureOnly>(chain.back());
        return std::make_unique<FirstStages>(backend, chain, measures_next, wanted);
    };
    return {make, wanted != Wanted::results};
}

}  // namespace framelane
