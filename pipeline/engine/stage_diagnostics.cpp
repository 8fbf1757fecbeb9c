#include "pipeline/engine/stage_diagnostics.hpp"

#include <utility>

namespace framelane {

void StageDiagnostics::add(const Engine& engine, const SourceFrame& frame) {
    if (!extent_) extent_.emplace();
    const auto grow = [](Size& largest, Size size) {
        largest = {std::max(largest.width, size.width), std::max(largest.height, size.height)};
    };
    grow(extent_->size, frame.size);
    grow(extent_->stored_size, frame.stored_size.value_or(frame.size));
    extent_->last_frame = frame.index;
    look_for_misfits(engine);
    constexpr int64_t frames_between = 256;
    if (std::exchange(is_due_, false) || (frame.is_live && frame.index % frames_between == 0)) ask(engine);
}

void StageDiagnostics::finish(const Engine& engine, bool reached_end) {
    if (!extent_) return;
    extent_->is_final = true;
    extent_->reached_end = reached_end;
    ask(engine);
    look_for_misfits(engine);
}

/// A stage's words may change from frame to frame, so it is heard once.
void StageDiagnostics::look_for_misfits(const Engine& engine) {
    for (const StageInstance& instance : engine.instances()) {
        const std::string misfit = misfits_.contains(instance.id()) ? "" : instance.misfit(*extent_);
        if (misfit.empty()) continue;
        misfits_.insert(instance.id());
        on_misfit_(misfit);
    }
}

void StageDiagnostics::ask(const Engine& engine) {
    const auto once = [this](const Log::Handler& sink) -> Log::Handler {
        return [this, &sink](const std::string& line) {
            if (said_.insert(line).second) sink(line);
        };
    };
    for (const StageInstance& instance : engine.instances())
        instance.diagnose(*extent_, {once(log_.warn), once(log_.note)});
}

}  // namespace framelane
