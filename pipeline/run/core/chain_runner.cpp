#include "pipeline/run/core/chain_runner.hpp"

#include <utility>

namespace framelane {

Chain ChainRunner::Mode::chain() const {
    if (!setup.review) return setup.chain;
    return is_replaying ? review::replaying(setup.chain, setup.review, setup.detectors)
                        : review::with_drawn_boxes(setup.chain, setup.review);
}

ChainRunner::ChainRunner(Backend& backend, ChainSetup setup, Listeners listeners, Details details)
    : now_(mode_for(std::move(setup))),
      before_trial_(now_),
      details_(details),
      engine_(backend, now_.chain(), details,
              [this, tell = std::move(listeners.on_refusal)](const std::string& reason) {
                  now_ = before_trial_;
                  is_stuck_ = true;
                  tell(reason);
              }),
      diagnostics_(std::move(listeners.log), std::move(listeners.on_misfit)),
      state_preroll_(backend) {
    begin_mode();
}

void ChainRunner::push(SourcePointer source) {
    if (!has_restored_) restore_states_at(source->index);
    newest_ = source->index;
    engine_.push(std::move(source));
}

std::optional<Frame> ChainRunner::pop(Wait wait) {
    const bool was_on_trial = engine_.is_on_trial();
    std::optional<Frame> frame = engine_.pop(wait);
    if (!frame) return frame;
    if (was_on_trial) before_trial_ = now_;
    if (details_ == Details::drop) frame->states_before.clear();  // No frame is processed twice.
    if (!frame->source().is_preroll) diagnostics_.add(engine_, frame->source());
    return frame;
}

bool ChainRunner::drain(const std::function<bool()>& has_more_input, const Take& take) {
    while (std::optional<Frame> frame = pop(wait_mode(has_more_input())))
        if (!take(std::move(*frame))) return false;
    return true;
}

bool ChainRunner::flush(const Take& take) {
    // The boxes of the frames that follow cover the last ones of a part as they are covered in the whole.
    if (is_replaying() && newest_ && std::ranges::none_of(engine_.instances(), &StageInstance::measures))
        for (const StageInstance& instance : engine_.instances())
            for (int i = 0; i < instance.needs().frames_ahead && now_.setup.review->covers(*newest_ + 1); ++i)
                push(review::preroll_frame(*analysis(), *newest_ + 1));
    while (std::optional<Frame> frame = pop(Wait::to_the_end))
        if (!frame->source().is_preroll && !take(std::move(*frame))) return false;
    return true;
}

void ChainRunner::reset() {
    engine_.reset();
    newest_.reset();
    has_restored_ = false;
}

std::vector<StageInstance> ChainRunner::prepare(const Chain& chain, const Chain& running,
                                                const Backend& backend) {
    const std::unique_ptr<Backend> own = backend.fork();
    std::vector<StageInstance> prepared;
    for (const StageSettings& stage : chain)
        if (stage.enabled && std::ranges::count(running, stage) == 0) prepared.emplace_back(stage, *own);
    return prepared;
}

bool ChainRunner::reconfigure(ChainSetup setup, Frames again, std::span<const StageInstance> prepared) {
    is_stuck_ = false;
    is_counting_ = true;
    if (!switch_to(mode_for(std::move(setup)), again, prepared)) return false;
    diagnostics_.restart();
    return true;
}

/// Before the first frame it hopes for the analysis, which spares loading a detector.
ChainRunner::Mode ChainRunner::mode_for(ChainSetup setup) const {
    Mode mode{std::move(setup)};
    mode.is_replaying = mode.analysis() != nullptr && (!newest_ || mode.setup.review->covers(*newest_));
    return mode;
}

bool ChainRunner::switch_to(Mode mode, Frames again, std::span<const StageInstance> prepared) {
    // A chain that cannot even be set up leaves the engine with the one that it has, on trial or not.
    const Mode running = now_;
    const bool is_taken = engine_.reconfigure(mode.chain(), again, prepared);
    if (!is_taken) {
        now_ = running;
        return false;
    }
    now_ = std::move(mode);
    begin_mode();
    return true;
}

void ChainRunner::begin_mode() {
    state_preroll_.set(now_.setup.chain, analysis() != nullptr ? now_.setup.review : nullptr);
    has_restored_ = false;
    if (const SourceFrame* oldest = engine_.oldest()) restore_states_at(oldest->index);
}

void ChainRunner::restore_states_at(int64_t index) {
    if (is_replaying()) engine_.restore_states(state_preroll_.states_before(index));
    has_restored_ = true;
}

bool ChainRunner::should_wait_for(int64_t index, bool is_playing) const {
    constexpr int64_t few = 8, some_seconds = 100;
    if (is_stuck_ || analysis() == nullptr || analysis()->state() != review::Analysis::State::growing)
        return false;
    const std::optional<review::Span> frames = analysis()->frames();
    const int64_t missing = index - (frames ? frames->last : -1);
    return missing > 0 && missing <= (is_playing ? some_seconds : few);
}

bool ChainRunner::adapt(const SourceFrame* next, Frames again) {
    const std::optional<int64_t> index = next != nullptr ? next->index : newest_;
    const bool replays = index && now_.setup.review && now_.setup.review->covers(*index);
    return index && !is_stuck_ && replays != is_replaying() && switch_to({now_.setup, replays}, again);
}

std::optional<std::vector<Report>> ChainRunner::count_ahead() {
    is_counting_ = false;  // In case a stage fails.
    is_counting_ = state_preroll_.count_ahead();
    return is_counting_ ? std::nullopt : state_preroll_.totals();
}

}  // namespace framelane
