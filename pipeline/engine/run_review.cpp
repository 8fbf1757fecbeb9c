#include "pipeline/engine/run_review.hpp"

#include <utility>

namespace framelane {

void RunReview::add(const Engine& engine, const SourceFrame& frame) {
    if (!extent_) extent_.emplace();
    extent_->size = {std::max(extent_->size.width, frame.size.width),
                     std::max(extent_->size.height, frame.size.height)};
    extent_->last_frame = frame.index;
    constexpr int64_t frames_between = 256;
    if (std::exchange(is_due_, false) || (frame.is_live && frame.index % frames_between == 0)) ask(engine);
}

void RunReview::finish(const Engine& engine, bool reached_end) {
    if (!extent_) return;
    extent_->is_final = true;
    extent_->reached_end = reached_end;
    ask(engine);
}

void RunReview::ask(const Engine& engine) {
    const auto once = [this](const Log::Sink& sink) -> Log::Sink {
        return [this, &sink](const std::string& line) {
            if (said_.insert(line).second) sink(line);
        };
    };
    engine.review(*extent_, {once(log_.warn), once(log_.note)});
}

}  // namespace framelane
