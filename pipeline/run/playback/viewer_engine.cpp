#include "pipeline/run/playback/viewer_engine.hpp"

namespace framelane {
namespace {

const review::Analysis* analysis_of(const Plan& plan) {
    return plan.review ? plan.review->analysis.get() : nullptr;
}

bool is_growing(const review::Analysis* analysis) {
    return analysis != nullptr && analysis->state() == review::Analysis::State::growing;
}

}  // namespace

ViewerEngine::ViewerEngine(Backend& backend, Log::Handler on_refusal)
    : engine_(backend, Chain{}, Details::keep,
              [this, tell = std::move(on_refusal)](const std::string& reason) {
                  now_ = before_trial_;
                  is_stuck_ = true;
                  tell(reason);
              }),
      state_preroll_(backend) {}

std::optional<Frame> ViewerEngine::pop(Wait wait) {
    std::optional<Frame> frame = engine_.pop(wait);
    if (frame) before_trial_ = now_;
    return frame;
}

void ViewerEngine::reset() {
    engine_.reset();
    newest_.reset();
    has_restored_ = false;
}

bool ViewerEngine::reconfigure(Plan plan, Frames again) {
    // Before the first frame it hopes for the analysis, which spares loading a detector.
    const bool replays = analysis_of(plan) != nullptr && (!newest_ || plan.review->covers(*newest_));
    is_stuck_ = false;
    return set_up({std::move(plan), replays}, again);
}

bool ViewerEngine::set_up(Setup setup, Frames again) {
    const Plan& plan = setup.plan;
    Chain chain = plan.chain;
    if (plan.review)
        chain = setup.is_replaying ? review::replaying(chain, plan.review, plan.detectors)
                                   : review::with_drawn_boxes(chain, plan.review);
    // A chain that cannot even be set up leaves the engine with the one that it has, on trial or not.
    const Setup running = now_;
    if (!engine_.reconfigure(std::move(chain), again)) {
        now_ = running;
        return false;
    }
    now_ = std::move(setup);
    state_preroll_.set(now_.plan.chain, analysis_of(now_.plan) != nullptr ? now_.plan.review : nullptr);
    has_restored_ = false;
    if (const SourceFrame* oldest = engine_.oldest()) restore_states_at(oldest->index);
    return true;
}

void ViewerEngine::restore_states_at(int64_t index) {
    if (is_replaying()) engine_.restore_states(state_preroll_.states_before(index));
    has_restored_ = true;
}

bool ViewerEngine::should_wait_for(int64_t index, bool is_playing) const {
    constexpr int64_t few = 8, some_seconds = 100;
    const review::Analysis* analysis = analysis_of(now_.plan);
    if (is_stuck_ || !is_growing(analysis)) return false;
    const std::optional<review::Span> frames = analysis->frames();
    const int64_t missing = index - (frames ? frames->last : -1);
    return missing > 0 && missing <= (is_playing ? some_seconds : few);
}

bool ViewerEngine::adapt(const SourceFrame* next, Frames again) {
    const std::optional<int64_t> index = next != nullptr ? next->index : newest_;
    const bool replays = index && now_.plan.review && now_.plan.review->covers(*index);
    return index && !is_stuck_ && replays != is_replaying() && set_up({now_.plan, replays}, again);
}

void ViewerEngine::push(SourcePointer source) {
    if (!has_restored_) restore_states_at(source->index);
    newest_ = source->index;
    engine_.push(std::move(source));
}

}  // namespace framelane
