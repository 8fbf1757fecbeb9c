#include "pipeline/chain/chain_review.hpp"

#include <fmt/format.h>

#include <utility>

namespace framelane {
namespace {

bool hides_motion(const StageSettings& stage) {
    const auto& params = stage.type->params;
    const auto motion = std::ranges::find(params, "motion", &Param::name);
    return motion != params.end() && stage.values[motion - params.begin()] == Value(true);
}

}  // namespace

void review_chain(const Chain& chain, const Log& log) {
    bool has_detector = false;
    const StageSettings *in_effect = nullptr, *undone = nullptr, *undoer = nullptr;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        has_detector |= stage.type->detects;
        if (stage.type->redacts) {
            if (!has_detector && !hides_motion(stage))
                log.warn(stage.id +
                         " cannot hide anything, because no detector runs before it; put one there, "
                         "such as hog, cascade or import");
            in_effect = &stage;
        } else if (stage.type->reads_source && in_effect != nullptr) {
            undone = std::exchange(in_effect, nullptr);
            undoer = &stage;
        }
    }
    if (undone != nullptr && in_effect == nullptr)
        log.warn(
            fmt::format("{0} hides nothing, because {1} brings the original picture back; put {0} after {1}",
                        undone->id, undoer->id));
}

void RunReview::add(const TunedEngine& engine, const SourceFrame& frame) {
    if (!extent_) extent_.emplace();
    extent_->size = {std::max(extent_->size.width, frame.size.width),
                     std::max(extent_->size.height, frame.size.height)};
    extent_->last_frame = frame.index;
    if (std::exchange(is_due_, false)) ask(engine);
}

void RunReview::finish(const TunedEngine& engine, bool reached_end) {
    if (!extent_) return;
    extent_->is_final = true;
    extent_->reached_end = reached_end;
    ask(engine);
}

void RunReview::ask(const TunedEngine& engine) {
    const auto once = [this](const Log::Sink& sink) -> Log::Sink {
        return [this, &sink](const std::string& line) {
            if (said_.insert(line).second) sink(line);
        };
    };
    engine.review(*extent_, {once(log_.warn), once(log_.note)});
}

}  // namespace framelane
