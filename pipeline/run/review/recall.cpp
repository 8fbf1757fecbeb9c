#include "pipeline/run/review/recall.hpp"

#include <utility>

namespace framelane::review {
namespace {

class RecallingDetector final : public Stage {
public:
    /// The first detector gives the findings of all, and the others have no `analysis`.
    RecallingDetector(const StageSettings& settings, const Analysis* analysis, int64_t last)
        : stage_(settings.type->make(settings.values)), analysis_(analysis), last_(last) {}

    Needs needs() const override { return stage_->needs(); }
    void load(Backend& backend) override { stage_->load(backend); }
    void diagnose(const InputExtent& extent, const Log& log) const override { stage_->diagnose(extent, log); }
    std::string misfit(const InputExtent& extent) const override { return stage_->misfit(extent); }
    Vocabulary vocabulary() const override { return stage_->vocabulary(); }

    void run(Step& step) override {
        if (step.source().index > last_) return stage_->run(step);
        if (analysis_ == nullptr) return;
        step.then([findings = analysis_->findings(step.source().index)](HostStep& done) {
            for (const Detection& detection : findings.detections) done.add(detection);
            done.attach(findings.others);
        });
    }

private:
    std::unique_ptr<Stage> stage_;
    const Analysis* analysis_;
    int64_t last_;
};

}  // namespace

std::optional<Chain> recalling(const Engine& engine, const Analysis& analysis, int64_t last) {
    Chain chain = engine.chain();
    const Analysis* for_first = &analysis;
    for (size_t i = 0; i + 1 < chain.size(); ++i) {
        if (!is_replayed(chain[i])) continue;
        const StageInstance& instance = engine.instances()[i];
        // A kernel may also change the picture, which `track` reads.
        const bool only_detects = chain[i].type->detects && chain[i].type->for_code == nullptr;
        if (!only_detects || instance.needs().order || instance.measures()) return std::nullopt;
        chain[i].substitute =
            std::make_shared<RecallingDetector>(chain[i], std::exchange(for_first, nullptr), last);
    }
    return chain;
}

}  // namespace framelane::review
